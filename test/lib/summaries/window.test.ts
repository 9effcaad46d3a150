import fc from 'fast-check';
import { parseSummaries } from '../../support/summaries-config.js';
import { received } from '../../../lib/summaries/index.js';
import { Vocabulary } from '../../../lib/summaries/vocabulary.js';
import { TumblingWindow } from '../../../lib/summaries/window.js';
import { iso } from '../../../lib/time.js';
import { engineFor, fact, NOON } from '../../support/facts.js';

function optionsFor(terms: object, maxBytes?: number) {
  const settings = parseSummaries({
    subscriptions: [{ subscriber: 'me', entity: 'room', ...terms }],
  });
  const [subscription] = settings.subscriptions;
  return { subscription, entity: 'room', vocabulary: new Vocabulary(settings), maxBytes };
}

test('windows tumble at windowSize, one for each entity, each with its own id', () => {
  const { publish, engine } = engineFor({ entity: '*', windowSize: 2 });
  const all = publish(...[...'abaaba'].map((subject) => fact('t', 1, { subject })), fact('t', 1));
  all.push(...engine.closeAll());
  expect(all.map((n) => [n.entity, n.sequence, n.closedBy, n.events])).toEqual([
    ['a', 1, 'count', 2],
    ['b', 1, 'count', 2],
    ['a', 2, 'count', 2],
    ['room', 1, 'end', 1],
  ]);
  expect(new Set(all.map(({ id }) => id)).size).toBe(4);
});

test('a window closes maxWait after its first event was received, whatever the clocks say', () => {
  const { engine } = engineFor({ maxWait: 10 });
  engine.publish(received(fact('t', 1, { time: 0 }), NOON, 0));
  expect(engine.closeDue(NOON + 9999)).toEqual([]);
  expect(engine.closeDue(NOON + 10_000)).toMatchObject([{ closedBy: 'time', events: 1 }]);
  expect(engine.closeDue(NOON + 99_000)).toEqual([]);

  engine.publish(received(fact('t', 2), NOON + 100_000, 0));
  const late = engine.publish(received(fact('t', 3), NOON + 110_000, 0));
  expect(late).toMatchObject([{ closedBy: 'time', facts: [{ value: 2 }] }]);
});

test('a resend is dropped by its id, but a reused id with other content is not', () => {
  const sent = [1, 1, 2].map((value) => fact('t', value, { id: 'x' }));
  const other = fact('t', 1, { id: 'x', publisher: 'b' });
  expect(engineFor().window(...sent, other).events).toBe(3);
});

test('an expired subscription takes no more facts', () => {
  const { window } = engineFor({ expiresAt: iso(NOON + 2) });
  expect(window(fact('a', 1), fact('b', 1), fact('c', 1)).events).toBe(2);
});

describe('onlyChanges', () => {
  test('is silent until a value changes, and again afterwards', () => {
    const { window } = engineFor({ onlyChanges: true, k: 1 });
    const told = [1, 1, 2, 2, 2, 1].map((z) => window(fact('a', 5), fact('z', z))?.sequence);
    expect(told).toEqual([1, undefined, 2, undefined, undefined, 3]);
  });

  test('reports a spike that is over by the end of the window', () => {
    const { window } = engineFor({ onlyChanges: true });
    window(fact('t', 20));
    expect(window(fact('t', 90), fact('t', 20)).facts).toMatchObject([{ value: 20, max: 90 }]);
  });
});

const anyFact = fc
  .tuple(
    fc.constantFrom('a', 'b', 'c'),
    fc.oneof(fc.nat(3), fc.string({ unit: 'binary' })),
    fc.boolean(),
  )
  .map(([property, value, single]) =>
    fact(property, value, { kind: single ? 'scalar' : 'member' }),
  );
const anyFacts = fc.array(anyFact, { maxLength: 40, size: 'max' });
const anyRanking = fc.constantFrom('diversity', 'recency', 'none');

test('a window that is stored and restored after every event behaves as one kept in memory', () => {
  fc.assert(
    fc.property(anyFacts, anyRanking, fc.boolean(), (facts, ranking, onlyChanges) => {
      const options = optionsFor({ ranking, onlyChanges, windowSize: 7 }, 800);
      const kept = new TumblingWindow(options);
      let stored = JSON.stringify(kept.state);
      const [expected, actual] = [[], []];
      for (const [i, each] of facts.entries()) {
        const restored = new TumblingWindow(options, JSON.parse(stored));
        kept.add(received(each, NOON + i, 0), expected);
        restored.add(received(each, NOON + i, 0), actual);
        stored = JSON.stringify(restored.state);
      }
      expect(actual).toEqual(expected);
    }),
  );
});

test('a window closes before its facts pass the limit on bytes, and every event is counted', () => {
  fc.assert(
    fc.property(anyFacts, anyRanking, (facts, ranking) => {
      const window = new TumblingWindow(optionsFor({ ranking, k: 100 }, 500));
      const out = [];
      for (const each of facts) window.add(received(each, NOON, 0), out);
      window.close('end', out);
      for (const n of out) expect(Buffer.byteLength(JSON.stringify(n.facts))).toBeLessThan(502);
      expect(out.reduce((sum, n) => sum + n.events, 0)).toBe(facts.length);
    }),
  );
});
