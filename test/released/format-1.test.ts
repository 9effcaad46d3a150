/** Today's build takes over the data folders that record-format-1.ts left with release 0220f1a. */
import { recount } from '../../lib/client/index.js';
import * as lib from '../../lib/index.js';
import { until } from '../support/stack.js';
import { all, recorded } from './recording.js';
import {
  byPlace,
  commandsFor,
  connect,
  expectRecountAgrees,
  expectSameCells,
  useCopyOf,
  withoutIds,
} from './upgrade.js';

const { config, warmingUp, running } = recorded('format-1/data');

describe('a stack that was stopped in its warm-up', () => {
  const local = useCopyOf('format-1/warming-up', config);

  test('ends the warm-up with the readings that it held', async () => {
    const stack = await connect(local);
    await local.drain();
    expect((await lib.status(stack)).warmup).toMatchObject({ held: warmingUp.held });

    for (const [device, payload] of warmingUp.rest) await local.publishReadings(device, payload);
    await local.drain();
    expect(await lib.status(stack)).toMatchObject({ warmup: null, rows: config.gate.warmup });
    expect(await all(lib.readings(stack, { device: 'cool-1' }))).not.toEqual([]);
  });
});

// These tests are one story, and run in order.
describe('a stack that was stopped with work at every stage', () => {
  const local = useCopyOf('format-1/running', config);
  let stack: lib.Stack;
  let heard: { topic: string; body }[];
  beforeAll(async () => {
    stack = await connect(local);
    heard = await local.subscribe('weir/plant/summaries/#');
  });

  const { command, json } = commandsFor(local);
  const heardOn = async (levels: string) =>
    (await until(() => heard.find(({ topic }) => topic === `weir/plant/summaries/${levels}`))).body;
  const valuesIn = ({ facts }) => Object.fromEntries(facts.map((f) => [f.property, f.value]));
  /** The migration has also stored the reading that waited in a store queue. */
  const wasStored = ({ device, time }) => device !== 'warm-1' || time !== running.waiting[1].time;
  const expectQuarantine = async () =>
    expect(withoutIds(await all(lib.quarantined(stack)))).toMatchObject(
      withoutIds(running.quarantine),
    );
  /** The recorded means lack stored readings that the exchange had yet to count. */
  async function expectStatus(status: object) {
    const near = (figures) =>
      Object.fromEntries(Object.keys(figures).map((key) => [key, expect.closeTo(figures[key], 8)]));
    const partitions = (await recount(stack)).partitions.map(({ mean, std }, i) => ({
      ...running.status.partitions[i],
      ...{ mean: near(mean), std: near(std) },
    }));
    expect(status).toMatchObject({ ...running.status, partitions, warmup: null });
  }

  test('has its readings, quarantine, subscriptions, counts and model', async () => {
    expect((await all(lib.readings(stack))).filter(wasStored)).toMatchObject(
      byPlace(running.readings),
    );
    await expectQuarantine();
    expect(await lib.listSubscriptions(stack)).toMatchObject(running.subscriptions);
    await expectStatus(await lib.status(stack));
  });

  test('shows them to the commands, and exports the same cells', async () => {
    expectSameCells(await command('export'), running.csv, 1);
    await expectStatus(await json('status'));
    const ids = (entries) => entries.map(({ id }) => id);
    expect(await json('quarantine', '--all')).toHaveLength(running.quarantine.length);
    expect(ids(await json('subscribe', 'list'))).toEqual(ids(running.subscriptions));
  });

  test('closes an open window by count, with its old facts and a queued one', async () => {
    // The window's timer is overdue by now, so the facts go first.
    await local.step('weir-plant-facts');
    await local.drain();
    const summary = await heardOn('ops/pump-7');
    expect(summary).toMatchObject({ v: 1, closedBy: 'count', events: 3, sequence: 1 });
    expect(valuesIn(summary)).toEqual({ pressure: 3.1, state: 'running', flow: 40 });
  });

  test('closes an open window by its queued timer', async () => {
    const summary = await heardOn('ops/fan-2');
    expect([summary.closedBy, valuesIn(summary)]).toEqual(['time', { speed: 1200 }]);
  });

  test('delivers a queued summary, summarises a queued reading, and answers a request', async () => {
    expect(valuesIn(await heardOn('ops/valve-3'))).toEqual({ position: 'open' });
    expect(await heardOn('panel/cool-2')).toMatchObject({ entity: 'cool-2', events: 2 });
    expect(await heardOn('latecomer/_reply')).toMatchObject({ v: 1, requestId: 'r1' });
    expect(await lib.listSubscriptions(stack)).toHaveLength(running.subscriptions.length + 1);
  });

  test('remembers a label, and goes on counting its notifications', async () => {
    await local.publish('weir/plant/facts/bms', { subject: 'b-17', property: 'flame', value: 1 });
    await local.drain();
    expect(await heardOn('ops/boiler')).toMatchObject({ entity: 'b-17', sequence: 2 });
  });

  test('stores and counts what was queued or a dead letter, with no new warm-up', async () => {
    expect(await json('redrive')).toMatchObject({ moved: 1, left: 0 });
    await local.drain();
    await expectQuarantine();
    const stored = await all(lib.readings(stack));
    expect(stored).toHaveLength(running.readings.length + running.waiting.length);
    for (const reading of running.waiting) {
      expect(stored).toContainEqual(expect.objectContaining(reading));
    }
    expect(await lib.status(stack)).toMatchObject({ warmup: null, accepted: stored.length });
    await expectRecountAgrees(stack);
  });

  test('recognises a resend of every reading that the released build took', async () => {
    const { rows, duplicates } = await lib.status(stack);
    const stored = await all(lib.readings(stack));
    for (const [device, payload] of running.sent) await local.publishReadings(device, payload);
    await local.drain();
    const resent = running.sent.flatMap(([, payload]) => payload).length;
    expect(await lib.status(stack)).toMatchObject({ rows, duplicates: duplicates + resent });
    expect(await all(lib.readings(stack))).toEqual(stored);
  });

  test('releases an old quarantine entry', async () => {
    const { id, device, time, values } = (
      await all(lib.quarantined(stack, { reason: 'range' }))
    )[0];
    await command('quarantine', 'release', id, '--force');
    await local.drain();
    const stored = await all(lib.readings(stack, { device, from: time, to: time + 1 }));
    expect(stored).toMatchObject([{ values }]);
    await expectRecountAgrees(stack);
  });
});
