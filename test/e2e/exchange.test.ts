import { refusal, type Call } from '../../infra/local/calls.js';
import { SnapshotTable } from '../../lib/aws/snapshots.js';
import { adopt, incidents, status } from '../../lib/client/index.js';
import { range, take } from '../../lib/collections.js';
import { packJson } from '../../lib/formats/encodings.js';
import { shardOf, timeKey } from '../../lib/formats/keys.js';
import { Tally } from '../../lib/model/tally/tally.js';
import { DEVICES, payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';

const local = useStack({ config: { ...PLANT, gate: { ...PLANT.gate, adoption: 'manual' } } });
let operator: Operator;
beforeAll(async () => {
  operator = await operate(local);
  await warmUp(local);
});

const invalidCount = async () => (await status(operator.stack)).invalid;
const waiting = () => take(operator.stack.deltas.list());

/** Leaves deltas that each count one invalid reading. */
async function leaveDeltas(ids: string[]) {
  const tally = { ...new Tally(local.config).toData(), invalid: 1 };
  const news = packJson({ tally, duplicates: 0, watched: [], sample: [] });
  await operator.stack.tables.state.putMany(
    ids.map((sk) => ({ pk: `delta#${shardOf(sk)}`, sk, news })),
  );
  return ids;
}

const newIds = (count: number, time = Date.now()) => range(count).map((i) => timeKey(time) + i);

test('an exchange that fires twice merges each delta once', async () => {
  const before = await invalidCount();
  await leaveDeltas(newIds(30));
  await Promise.all([local.exchange(), local.exchange()]);
  await local.exchange();
  expect(await invalidCount()).toBe(before + 30);
});

test('an exchange that dies after its commit leaves deltas that are not merged again', async () => {
  const before = await invalidCount();
  await leaveDeltas(newIds(30, Date.now() - 3_600_000));
  const deletes = ({ input }: Call) => JSON.stringify(input).includes('DeleteRequest');
  await local.intercepting(
    async (call, next) =>
      deletes(call) ? refusal('dynamodb', 'AccessDeniedException', 'no') : next(call),
    () => local.exchange(),
  );
  expect(await waiting()).toHaveLength(30);

  await leaveDeltas(newIds(1));
  await local.exchange();
  expect(await invalidCount()).toBe(before + 31);
  expect(await waiting()).toEqual([]);
});

test("a delta that a gate's retry writes again, exchanges later, is not merged again", async () => {
  const before = await invalidCount();
  const first = await leaveDeltas(newIds(1));
  await local.exchange();
  await leaveDeltas(newIds(2, Date.now() + 1));
  await local.exchange();
  await leaveDeltas(first);
  await local.exchange();
  expect(await invalidCount()).toBe(before + 3);
});

test('one run works off a backlog of more deltas than a round takes', async () => {
  const before = await invalidCount();
  await leaveDeltas(newIds(2100, Date.now() - 7_200_000));
  await local.exchange();
  expect(await invalidCount()).toBe(before + 2100);
  expect(await waiting()).toEqual([]);
});

test('only the current snapshot stays in the table', async () => {
  const items = await take(operator.stack.tables.state.query({ pk: 'snapshot' }));
  expect(items.map(({ sk }) => sk.split('#')[0])).toEqual(['head', 'model', 'overview']);
});

test('a snapshot larger than an item is split, and read back whole', async () => {
  const snapshots = new SnapshotTable(operator.stack.tables.summaries);
  const model = Buffer.from(range(900_000).map((i) => i % 251));
  await snapshots.commit({ revision: 0 }, { model });
  expect(model.equals((await snapshots.read(() => ['model'])).model!)).toBe(true);
});

test('with the exchange stopped the gate still decides, and the snapshot shows as stale', async () => {
  const { snapshots } = operator.stack;
  await snapshots.commit(await snapshots.head(), { exchangedAt: Date.now() - 3_600_000 });
  expect((await status(operator.stack)).snapshot).toMatchObject({ stale: true });

  await local.publishReadings('late', payloads('cool-1', 0, 5));
  await until(async () => (await operator.stored({ device: 'late' })).length > 0);
  await until(() =>
    local.metrics.some(({ name, value }) => name === 'SnapshotAge' && value >= 3600),
  );
});

describe('a new regime, where adoption is manual', () => {
  let step = 50;
  /** Ten more minutes of the fleet, 25 degrees warmer where `moved`. Gives the share of readings with a mark. */
  async function round(moved: (device: string) => boolean) {
    const from = payloads('cool-1', step, step + 1)[0].time;
    for (const device of DEVICES) {
      const shift = moved(device) ? 25 : 0;
      const readings = payloads(device, step, step + 12);
      await local.publishReadings(
        device,
        readings.map((r) => ({ ...r, temperature: r.temperature + shift })),
      );
    }
    step += 12;
    await local.drain();
    return (
      (await operator.stored({ from })).filter(({ marks }) => marks?.length).length /
      (12 * DEVICES.length)
    );
  }

  test('is not one device that moves alone, which has an incident', async () => {
    for (let i = 0; i < 6; i++)
      expect(await round((d) => d === 'warm-2')).toBeGreaterThanOrEqual(0.25);
    const { model } = await status(operator.stack);
    expect(model?.regime).toBeNull();
    expect(await take(incidents(operator.stack))).toMatchObject([
      { device: 'warm-2', kind: 'shifted' },
    ]);
    await expect(adopt(operator.stack)).rejects.toThrow(/regime/);
  });

  test('waits for approval, and is accepted afterwards', async () => {
    for (let i = 0; i < 12 && !(await status(operator.stack)).model?.regime; i++)
      await round(() => true);
    expect(await round(() => true)).toBe(1);
    expect(await adopt(operator.stack)).toMatchObject({
      status: 'pending',
      changes: [{ variable: 'temperature' }],
    });
    await round(() => true);
    expect(await round(() => true)).toBeLessThan(0.2);
  });
});
