import { runApproach } from '../../bench/summaries/paper.js';
import { engineFor, fact, RICE, RICE_SUMMARY, summarise, valuesOf } from '../../support/facts.js';

const propertiesOf = (facts) => facts.map(({ property }) => property);

describe("the paper's example", () => {
  const events = RICE.map(({ property, value, ...rest }) => fact(property, value, rest));
  const terms = { entity: '<Rice_University>', k: 5, windowSize: 10 };

  test.each(['Diversity', 'recency'])('gives five distinct facts by %s', (ranking) => {
    const facts = summarise(events, { ...terms, ranking });
    expect(facts).toHaveLength(5);
    expect(valuesOf(facts)).toEqual(RICE_SUMMARY);
  });

  test('by recency puts the newest first', () => {
    const facts = summarise(events, { ...terms, ranking: 'recency', k: 3 });
    expect(propertiesOf(facts)).toEqual(['temperature', 'city', 'country']);
  });

  test('unranked gives all ten', () => {
    expect(summarise(events, { ...terms, ranking: 'none' })).toHaveLength(10);
  });
});

test.each([
  [50, 0.22],
  [100, 0.42],
])("the paper's generator with windows of %i has about %d duplicates", (windowSize, share) => {
  const run = runApproach({ name: 'recency', windowSize, k: 25 }, 1, 200);
  expect(Math.abs(run.duplicatesIn - share)).toBeLessThan(0.025);
  expect(run.duplicatesOut).toBe(0);
  expect(run.saved).toBeGreaterThanOrEqual(0.5);
  expect(run.fScore).toBeCloseTo((2 * run.duplicatesIn) / (run.duplicatesIn + run.saved));
});

describe('diversity', () => {
  const steady = ['a', 'b', 'c', 'd'].map((property) => fact(property, 10));

  test('puts a pinned property first, however it is spelt', () => {
    const facts = [...steady, fact('a', 99), fact('fire_alarm_id', 'off')];
    expect(summarise(facts, { k: 1, pinned: ['fireAlarmId'] })).toMatchObject([{ value: 'off' }]);
  });

  test('puts a changed state first, then numbers by how far they moved', () => {
    const { window } = engineFor({ k: 3 });
    window(...steady, fact('door', 'shut'));
    const { facts } = window(fact('a', 10), fact('b', 11), fact('c', 50), fact('door', 'open'));
    expect(propertiesOf(facts)).toEqual(['door', 'c', 'b']);
  });

  test('gives every property a turn before a second thermometer', () => {
    const thermometers = [20, 21, 22].map((t) => fact('t', t, { publisher: `p${t}` }));
    const facts = summarise([...thermometers, fact('serial', 'X-1'), fact('on', true)], { k: 4 });
    expect(propertiesOf(facts)).toEqual(['t', 'on', 'serial', 't']);
  });

  test('prefers what describes an entity to crowds, identifiers and pictures', () => {
    const ex = (name: string) => `http://example.org/${name}`;
    const link = (property: string, value: string) =>
      fact(ex(property), value, { subject: ex('Heat'), kind: 'iri' });
    const text = (property: string, value: string) =>
      fact(ex(property), value, { subject: ex('Heat'), kind: 'text' });
    const facts = [
      ...Array.from({ length: 12 }, (_, i) => link('performance', ex(`performance/${i}`))),
      link('poster', 'http://images.example/heat.jpg'),
      text('filmid', '2014'),
      link('director', ex('Michael_Mann')),
      link('genre', ex('Crime')),
      text('releaseDate', '1995-12-15'),
    ];
    expect(propertiesOf(summarise(facts, { entity: ex('Heat'), k: 3 })).sort()).toEqual(
      ['director', 'genre', 'releaseDate'].map(ex),
    );
  });

  test('copes with extreme numbers', () => {
    const facts = [fact('x', 1.7e308), fact('x', -1.7e308), fact('y', 0), fact('z', 1e-200)];
    expect(valuesOf(summarise(facts))).toEqual({ x: -1.7e308, y: 0, z: 1e-200 });
  });
});
