import { randomBytes } from 'node:crypto';
import { deviceInfo, status } from '../../lib/client/index.js';
import { range } from '../../lib/collections.js';
import { packJson } from '../../lib/formats/encodings.js';
import { LIMITS } from '../../lib/limits.js';
import { queues } from '../../lib/names.js';
import { storeStage } from '../../lib/run/store.js';
import { shardOf, timeKey } from '../../lib/formats/keys.js';
import { Tally } from '../../lib/model/tally/tally.js';
import { payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { useStack } from '../support/stack.js';

const INBOX = queues.inbox('plant', 'north');

const local = useStack({ config: PLANT, stepwise: true });
let operator: Operator;
beforeAll(async () => {
  operator = await operate(local);
  await warmUp(local);
});

const timeFor = (steps: number) => ({ hasTime: () => steps-- > 0, count() {}, warn() {} });

/** Puts a message straight into an inbox, as no rule could. */
function enqueue(device: string, payload: unknown) {
  const body = {
    ...{ v: 1, kind: 'readings', topic: `weir/plant/readings/north/${device}` },
    payload: Buffer.from(JSON.stringify(payload)).toString('base64'),
  };
  return operator.stack.queues.sendAll([{ queue: INBOX, body }]);
}

test('a payload larger than an item, put straight into an inbox, is quarantined', async () => {
  const body = { noise: randomBytes(500_000).toString('base64') };
  await enqueue('flood', body);
  await local.drain();
  const [{ reason, payload }] = await operator.refused({ device: 'flood' });
  expect(reason).toBe('too-large');
  // What is kept is still too large, so a release cannot take a part of it for the whole.
  expect(Buffer.from(payload!, 'base64')).toHaveLength(LIMITS.payloadBytes + 1);
});

test('a batch that the store cannot finish in time still gets smaller', async () => {
  const body = JSON.stringify({ v: 1, kind: 'store', partition: 'north', blocks: [], health: [] });
  const messages = range(5).map((i) => ({ id: `s${i}`, body, queue: '', sentAt: 0 }));
  const store = storeStage(operator.stack, await operator.stack.objects(), async () => {});
  const [staged, passedOn] = [1, 3];
  expect(await store(messages, timeFor(staged + passedOn))).toHaveLength(passedOn);
});

async function putDelta(suffix: string, attributes: object) {
  const sk = timeKey(Date.now()) + suffix;
  const key = { pk: `delta#${shardOf(sk)}`, sk };
  await operator.stack.tables.state.put({ ...key, ...attributes });
  return key;
}

test('a delta that cannot be read is dropped, and does not stop the exchange', async () => {
  await local.drain();
  const { invalid } = await status(operator.stack);
  const tally = { ...new Tally(local.config).toData(), invalid: 1 };
  const [good, bad] = [packJson({ tally, duplicates: 0, watched: [], sample: [] }), Buffer.of(7)];
  await putDelta('a', { learned: bad, news: good });
  await putDelta('b', { news: bad });
  await local.exchange();

  expect(await operator.stack.deltas.isEmpty()).toBe(true);
  expect((await status(operator.stack)).invalid).toBe(invalid + 1);
  expect(JSON.stringify(local.logs)).toContain('a delta that cannot be read');
});

test("a newer release's delta is left for it, and the others are merged", async () => {
  const { invalid } = await status(operator.stack);
  const tally = { ...new Tally(local.config).toData(), invalid: 1 };
  const news = packJson({ tally, duplicates: 0, watched: [], sample: [] });
  const newer = await putDelta('c', { v: 999, news });
  await putDelta('d', { news });
  await local.exchange();

  const { state } = operator.stack.tables;
  expect(await state.get(newer)).toMatchObject({ v: 999 });
  expect((await status(operator.stack)).invalid).toBe(invalid + 1);
  await state.deleteMany([newer]);
});

test("a device's backlog of 45,000 readings is judged with no retry", async () => {
  for (const i of range(45)) await enqueue('backlog', payloads('cool-1', 1000 * i, 1000 * (i + 1)));
  await local.drain();
  const { accepted, rejected } = await deviceInfo(operator.stack, 'backlog');
  expect([accepted + rejected, local.metric('Retried')]).toEqual([45_000, 0]);
});
