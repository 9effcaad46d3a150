import fc from 'fast-check';
import { recording } from '../../../lib/summaries/index.js';
import { DAY, iso } from '../../../lib/time.js';
import { engineFor, fact, NOON, summarise, valuesOf } from '../../support/facts.js';

const ago = (seconds: number) => ({ time: NOON - seconds * 1000 });

describe('a single-valued property', () => {
  test('keeps the newest value by event time, and the range so that a spike shows', () => {
    const facts = [fact('t', 21, ago(1)), fact('t', 90, ago(2)), fact('t', 20, ago(3))];
    expect(summarise(facts)).toMatchObject([{ value: 21, min: 20, max: 90, count: 3 }]);
  });

  test("keeps each publisher's own value", () => {
    const facts = [fact('t', 20), fact('t', 25, { publisher: 'b' })];
    expect(summarise(facts)).toMatchObject([{ value: 20 }, { value: 25 }]);
  });

  test('is replaced across spellings and units, and its range is converted', () => {
    const facts = [fact('Temp', 212, { unit: '°F' }), fact('temperature', 20, { unit: '°C' })];
    expect(summarise(facts)).toMatchObject([{ value: 20, unit: '°C', min: 20, max: 100 }]);
  });

  test('drops a value that arrives after a newer one was summarised', () => {
    const { window } = engineFor();
    window(fact('t', 21, ago(1)));
    expect(window(fact('t', 15, ago(60)), fact('h', 40, ago(60)))).toMatchObject({
      events: 2,
      facts: [{ property: 'h', time: iso(NOON - 60_000) }],
    });
  });

  test.each([
    ['member', {}, 2],
    ['iri', {}, 2],
    ['text', {}, 2],
    ['scalar', {}, 1],
    ['text', { singleValued: ['Tag'] }, 1],
    ['scalar', { multiValued: ['tag'] }, 2],
  ] as const)('two values of kind %s under %j leave %i', (kind, settings, left) => {
    const facts = [fact('tag', 'x', { kind }), fact('tag', 'y', { kind })];
    expect(summarise(facts, {}, settings)).toHaveLength(left);
  });
});

describe('two publishers', () => {
  test.each([
    [15, '°C', 59, '°F', 1],
    [0, '°C', 32, '°F', 1],
    [21.1, '°C', 70, '°F', 1],
    [5, 'kWh', 5000, 'Wh', 1],
    [15, '°C', 288.3, 'K', 2],
    [15, '°C', 15, '°F', 2],
    [5, 'kWh', 5, 'kW', 2],
    [15, '°C', 15, undefined, 2],
    [100000, 'Pa', 100001, 'Pa', 2],
  ])('with %d %s and %d %s give %i facts', (a, unit, b, other, left) => {
    const facts = [fact('x', a, { unit }), fact('x', b, { unit: other, publisher: 'b' })];
    expect(summarise(facts)).toHaveLength(left);
  });

  test.each([
    ['energy_usage', 'energyUsage', {}, 1],
    ['energy_usage', 'http://example.org/energyConsumption', {}, 1],
    ['energy_usage', 'energyProduction', {}, 2],
    ['energy+', 'energy-', {}, 2],
    ['rh', 'humidity', {}, 2],
    ['rh', 'humidity', { synonyms: [['Humidity', 'RH']] }, 1],
  ])('naming it %s and %s under %j give %i facts', (a, b, settings, left) => {
    expect(summarise([fact(a, 5), fact(b, 5, { publisher: 'b' })], {}, settings)).toHaveLength(
      left,
    );
  });
});

describe('a publisher that reports next year', () => {
  const nextYear = { time: NOON + 365 * DAY };

  test('closes no window, and its value does not stay the latest', () => {
    const { publish, window } = engineFor();
    expect(publish(fact('h', 40, { publisher: 'b' }), fact('t', 99, nextYear))).toEqual([]);
    expect(valuesOf(window(fact('t', 20, { time: NOON + 5 })).facts)).toEqual({ t: 20, h: 40 });

    expect(window(fact('t', 98, { ...nextYear, publisher: 'c' })).facts[0].time).toBe(
      iso(NOON + 3),
    );
    expect(valuesOf(window(fact('t', 21, { publisher: 'c' })).facts)).toEqual({ t: 21 });
  });

  test('is overtaken in a file too', () => {
    const { engine } = engineFor();
    const date = recording(NOON);
    for (const f of [fact('t', 1, ago(9)), fact('t', 99, nextYear), fact('t', 2, ago(8))]) {
      engine.publish(date(f));
    }
    expect(engine.closeAll()[0].facts).toMatchObject([{ value: 2 }]);
  });
});

describe.each(['diversity', 'recency'])(
  'the same facts in any order, some twice: %s',
  (ranking) => {
    const anyFact = fc
      .record({
        property: fc.constantFrom('temp', 'temperature', 'door', 'tag', 'type'),
        value: fc.constantFrom(15, 59, 20, '15', 'open', 'shut', true),
        unit: fc.constantFrom(undefined, '°C', '°F'),
        kind: fc.constantFrom('scalar' as const, 'member' as const),
        publisher: fc.constantFrom('a', 'b', 'c'),
        time: fc.integer({ min: NOON - 3, max: NOON }),
      })
      .map(({ property, value, ...rest }) => fact(property, value, rest));
    const rearranged = (facts) =>
      fc
        .subarray(facts)
        .map((again) => [...facts, ...again])
        .chain((all) => fc.shuffledSubarray(all, { minLength: all.length }))
        .map((shuffled) => [facts, shuffled]);
    const options = { numRuns: 300 };

    test('give the same values in the same order', () => {
      const said = (facts) =>
        summarise(facts, { ranking }).map((f) => [f.property, f.value, f.time]);
      const pairs = fc
        .array(anyFact, { minLength: 1, maxLength: 30, size: 'max' })
        .chain(rearranged);
      fc.assert(
        fc.property(pairs, ([a, b]) => void expect(said(b)).toEqual(said(a))),
        options,
      );
    });

    test('give the very same notification if they carry ids', () => {
      const pairs = fc
        .array(anyFact, { minLength: 1, maxLength: 30, size: 'max' })
        .chain((facts) => rearranged(facts.map((f, i) => ({ ...f, id: String(i) }))));
      const told = (facts) => engineFor({ ranking }).window(...facts);
      fc.assert(
        fc.property(pairs, ([a, b]) => void expect(told(b)).toEqual(told(a))),
        options,
      );
    });
  },
);
