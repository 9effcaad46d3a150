/** What an edit does to the figures that Weir has already worked out. */
import * as lib from '../../../lib/client/index.js';
import { resolve } from '../../../lib/model/resolve.js';
import { changesSince, outgoing } from '../../../lib/model/stored-reading.js';
import { deviceEvents, wantedFacts } from '../../../lib/run/summaries/device-facts.js';
import { Vocabulary } from '../../../lib/summaries/vocabulary.js';
import { TumblingWindow } from '../../../lib/summaries/window.js';
import { SECOND } from '../../../lib/time.js';
import { Edits } from '../../../lib/model/edits.js';
import { payloads, START } from '../../support/fleet.js';
import { parseSummaries } from '../../support/summaries-config.js';
import { configOf, rowOf } from '../store/lake/memory.js';
import { clock, site } from './site.js';

test("the status's means follow a correction and a flag", async () => {
  const { stack, publish, drain, seal } = await site();
  const sent = payloads('cool-1', 50, 53);
  const [first, second, third] = sent.map(({ temperature }) => temperature);
  const mean = async () => (await lib.status(stack)).partitions.find(({ count }) => count > 0).mean;
  await publish('cool-1', sent).then(drain);
  expect((await mean()).temperature).toBeCloseTo((first + second + third) / 3, 8);

  await seal();
  const edit = { device: 'cool-1', variable: 'temperature', note: 'why' };
  await lib.correct(stack, { ...edit, from: sent[0].time, offset: 100 });
  await lib.flag(stack, { ...edit, from: sent[2].time, as: 'bad' });
  await seal();
  expect((await mean()).temperature).toBeCloseTo((first + second) / 2 + 100, 8);
});

test("an unreadable message's reading is counted after a release, its undo and another release", async () => {
  const { stack, publish, drain, seal, refused } = await site();
  const release = async () => lib.release(stack, [(await refused())[0].id], { force: true });
  const expectCounts = async (counts: object) => {
    for (const step of [drain, seal]) {
      await step();
      for (const outcome of [await lib.status(stack), await lib.recount(stack)])
        expect(outcome).toMatchObject({ rows: 1, ...counts });
    }
  };
  await publish('cool-1', { ...payloads('cool-1', 50, 51)[0], device: 'cool-2' });
  await expectCounts({ invalid: 1 });
  await release();
  await expectCounts({ accepted: 1 });
  for (const { id } of await lib.edits(stack)) await lib.undoEdit(stack, id);
  await expectCounts({ rejected: 1 });
  await release();
  await expectCounts({ accepted: 1 });
});

describe("a summary's open window with the values 1, 2 and 3", () => {
  const bad = { kind: 'flag', quality: 'bad' };
  const correction = { kind: 'correct', scale: 10, offset: 0, drift: 0 };

  /** @param edit Covers the values from `first` to `last`. */
  function windowAfter(ranking: string, edit: object, first: number, last: number) {
    clock.now = START + SECOND;
    const settings = parseSummaries({
      subscriptions: [{ subscriber: 'me', entity: 'd', ranking }],
    });
    const [subscription] = settings.subscriptions;
    const vocabulary = new Vocabulary(settings);
    const window = new TumblingWindow({ subscription, entity: 'd', vocabulary });
    const stretch = { device: 'd', variable: 'x', from: START + first, to: START + last + 1 };
    const edits = new Edits([{ sequence: 1, ...stretch, ...edit }]);
    const rows = [1, 2, 3].map((serial) => rowOf(serial));
    const readings = [
      ...rows.map((row) => outgoing(resolve(row, new Edits()))),
      ...rows.flatMap((row) => changesSince(0, resolve(row, edits), edits)),
    ];
    const wanted = wantedFacts({ readings, health: [] }, { covers: () => true });
    for (const { event } of deviceEvents(configOf({ x: {} }), wanted)) window.add(event, []);
    return window;
  }

  test.each([
    ['diversity', bad, 1, 1, [{ value: 3 }]],
    ['diversity', bad, 3, 3, []],
    ['diversity', correction, 1, 3, [{ value: 30 }]],
    ['none', bad, 1, 2, [{ value: 3 }]],
    ['none', correction, 2, 2, [{ value: 3 }, { value: 20 }, { value: 1 }]],
    ['recency', bad, 2, 3, [{ value: 1 }]],
  ])('ranked by %s loses what %j replaces, from %i to %i', (ranking, edit, first, last, facts) => {
    const out = [];
    windowAfter(ranking, edit, first, last).close('time', out);
    const sent = out.flatMap((notification) => notification.facts);
    expect(sent.map(({ value, min }) => ({ value, min }))).toEqual(facts);
  });

  test('keeps its range when a value from before it is flagged', () => {
    const window = windowAfter('diversity', bad, 0, 0);
    const [{ event }] = window.state.entries;
    const out = [];
    window.add({ ...event, at: START, order: event.order + 1, retracts: true }, out);
    window.close('time', out);
    expect(out).toMatchObject([{ facts: [{ value: 3, min: 1, max: 3, count: 3 }] }]);
  });

  test('is told only the newest of several corrections', () => {
    expect(windowAfter('none', correction, 1, 3).state.entries).toMatchObject([
      { event: { fact: { value: 30 } } },
    ]);
  });

  test('is over once all are flagged, so that its timer finds nothing to close', () => {
    expect(windowAfter('none', bad, 1, 3).state).toMatchObject({ closed: 1, openedAt: null });
  });
});
