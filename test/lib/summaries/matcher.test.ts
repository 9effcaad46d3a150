import { parseSummaries } from '../../support/summaries-config.js';
import { Matcher } from '../../../lib/summaries/matcher.js';
import { engineFor, fact } from '../../support/facts.js';

function matcherFor(...entities: string[]) {
  const subscriptions = entities.map((entity) => ({ subscriber: 'me', entity }));
  return new Matcher(parseSummaries({ subscriptions }).subscriptions);
}

function matches(matcher: Matcher, input: ReturnType<typeof fact>) {
  const found: string[] = [];
  matcher.match(input, (_, entity) => found.push(entity));
  return found;
}

test.each([
  ['rice university', 'Rice_University', true],
  ['University  RICE', 'http://dbpedia.org/resource/Rice_University', true],
  ['rice', 'RiceUniversity', true],
  ['mcdonald', 'McDonald_Observatory', true],
  ['zurich airport', 'http://example.org/Z%C3%BCrich_Airport', true],
  ['room 12', 'urn:ngsi-ld:Room:12', true],
  ['rice university', 'Rice_Stadium', false],
  ['rice', 'Price_University', false],
  ['dbpedia', 'http://dbpedia.org/resource/Rice_University', false],
  ['pump-1', 'pump-1', true],
  ['pump-1', 'pump-10', false],
  ['pump-1', 'pump-1-spare', false],
  ['Rice_University', 'Rice_University_Press', false],
  ['< Rice_University >', 'http://dbpedia.org/resource/Rice_University', true],
  ['<Houston>', 'University_of_Houston', false],
  ['http://a.example/Houston', 'http://b.example/Houston', false],
  ['*', 'anything', true],
  ['constructor', '__proto__', false],
  ['__proto__', '__proto__', true],
])('%j against %j is %s', (entity, subject, expected) => {
  expect(matches(matcherFor(entity), fact('p', 1, { subject }))).toEqual(expected ? [subject] : []);
});

test('a triple describes its object too, once, but plain text names no entity', () => {
  const matcher = matcherFor('<rice>');
  expect(matches(matcher, fact('almaMater', 'rice', { kind: 'iri' }))).toEqual(['rice']);
  expect(matches(matcher, fact('sameAs', 'rice', { kind: 'iri', subject: 'rice' }))).toEqual([
    'rice',
  ]);
  expect(matches(matcher, fact('lunch', 'rice'))).toEqual([]);
});

test('keywords find an entity by a label, from then on', () => {
  const { window } = engineFor({ entity: 'boiler room', ranking: 'none' });
  const about = { subject: 'b-17' };
  const label = 'http://www.w3.org/2000/01/rdf-schema#label';
  const summary = window(
    fact('before', 1, about),
    fact('comment', 'the boiler room', about),
    fact(label, 'Boiler Room, north', about),
    fact('name', 'boiler room', about),
    fact('after', 2, about),
  );
  expect(summary.facts.map(({ property }) => property)).toEqual(['after', 'name', label]);
});

test('keywords find an entity by a configured alias', () => {
  const { window } = engineFor({ entity: 'boiler' }, { aliases: { 'b-17': ['Boiler room'] } });
  expect(window(fact('flow', 1, { subject: 'b-17' })).entity).toBe('b-17');
});

test('subscriptions that share a keyword are told apart', () => {
  const matcher = matcherFor(...Array.from({ length: 500 }, (_, i) => `sensor ${i}`));
  expect(matches(matcher, fact('p', 1, { subject: 'sensor-250' }))).toHaveLength(1);
  expect(matches(matcher, fact('p', 1, { subject: 'sensor-500' }))).toEqual([]);
});
