import { deviceSeries, flag, recount, release, status } from '../../lib/client/index.js';
import { parseConfig } from '../../lib/config/config.js';
import { encodeReadings } from '../../lib/ingest/payloads/index.js';
import { Queue } from '../support/cdk.js';
import { receiveAll } from '../support/queues.js';
import { weir } from '../support/cli.js';
import { payloadAt, payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';

const config = {
  ...PLANT,
  variables: {
    ...PLANT.variables,
    co2: { max: 5000, flatline: 2 },
    serial: { weight: 0 },
  },
  summaries: {
    subscriptions: [
      { subscriber: 'ops', entity: 'followed', ranking: 'none' as const, windowSize: 3 },
    ],
  },
};

const local = useStack({
  config,
  stepwise: true,
  extend: (stack) => stack.weir.attachQueue(new Queue(stack, 'Mine', { queueName: 'mine' })),
});
let operator: Operator;
beforeAll(async () => {
  operator = await operate(local);
  await warmUp(local);
});

const usual = payloadAt('cool-1', 0);
const twoBad = { ...usual, temperature: 999, co2: 65_535 };

async function send(device: string, payload: unknown) {
  await local.publishReadings(device, payload);
  await local.drain();
}

const withheld = (device: string, variable?: string) => operator.refused({ device, variable });
const outcomesOf = async (entries, options = {}, stack = operator.stack) =>
  (
    await release(
      stack,
      entries.map(({ id }) => id),
      options,
    )
  ).map(({ outcome }) => outcome);
const underConfig = (variables: object) => ({
  ...operator.stack,
  config: parseConfig({ ...config, variables: { ...config.variables, ...variables } }),
});

async function command(...args: string[]) {
  const {
    status: code,
    stdout,
    stderr,
  } = await weir([...args, '--stack', local.stackName], { env: local.env });
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

test('bad values go to the quarantine, and the rest of their reading is stored', async () => {
  await send('probe', twoBad);
  const [reading] = await operator.stored({ device: 'probe' });
  expect(reading.values).toEqual({
    temperature: null,
    humidity: usual.humidity,
    co2: null,
    serial: null,
  });
  expect(reading.marks).toContainEqual({
    variable: 'co2',
    quality: 'bad',
    reason: 'range',
    withheld: true,
  });
  expect(await withheld('probe')).toHaveLength(2);
  expect(await withheld('probe', 'temperature')).toMatchObject([
    {
      kind: 'value',
      reason: 'range',
      values: { temperature: 999 },
      findings: [{ expected: [-40, 85] }],
    },
  ]);
  expect(await deviceSeries(operator.stack, 'probe')).toMatchObject([{ values: { co2: 65_535 } }]);
  expect(local.metric('Withheld')).toBeGreaterThanOrEqual(2);

  const shown = await status(operator.stack);
  expect(shown.devices).toContainEqual(expect.objectContaining({ device: 'probe', withheld: 2 }));
  expect(shown.partitions.map(({ mean }) => mean.co2)).toEqual([null, null]);
  expect(await command('status')).toMatch(/^co2 +range +withheld +1$/m);
});

test('rival releases put each value back once, and a redelivered row does not undo them', async () => {
  const since = local.calls.length;
  await send('rivals', twoBad);
  const sends = local.calls.slice(since).filter(({ action }) => action === 'SendMessageBatch');
  const { QueueUrl, Entries } = sends.find(({ caller }) => caller.name === 'gate').input;
  const entries = await withheld('rivals');
  await Promise.all([...entries, ...entries].map((entry) => outcomesOf([entry], { force: true })));
  await local.drain();
  await operator.stack.queues.sendAll([
    { queue: QueueUrl, body: JSON.parse(Entries[0].MessageBody) },
  ]);
  await local.drain();

  const values = { temperature: 999, humidity: usual.humidity, co2: 65_535 };
  const stored = await operator.stored({ device: 'rivals' });
  expect(stored).toMatchObject([{ values }]);
  expect(stored[0].marks?.filter(({ quality }) => quality === 'bad') ?? []).toEqual([]);
  expect(await deviceSeries(operator.stack, 'rivals')).toMatchObject([{ values }]);
  expect(await withheld('rivals')).toEqual([]);
  expect(await outcomesOf(entries)).toEqual(['already-released', 'already-released']);
});

test('a flag may overtake the store', async () => {
  await local.publishReadings('hasty', { ...usual, co2: 6000 });
  const held = [];
  const holdRows = async (call, next) => {
    if (call.action !== 'SendMessageBatch' || !call.input.QueueUrl.includes('store'))
      return next(call);
    held.push(call);
    return next({ ...call, input: { ...call.input, QueueUrl: operator.stack.queues.url('mine') } });
  };
  await local.intercepting(holdRows, () => local.drain());
  await flag(operator.stack, { device: 'hasty', from: usual.time, as: 'good', note: 'A test gas' });
  await local.drain();
  expect(await operator.stored({ device: 'hasty' })).toEqual([]);

  const { QueueUrl, Entries } = held[0].input;
  await operator.stack.queues.sendAll([
    { queue: QueueUrl, body: JSON.parse(Entries[0].MessageBody) },
  ]);
  await local.drain();
  expect(await operator.stored({ device: 'hasty' })).toMatchObject([{ values: { co2: 6000 } }]);
});

describe('judging again', () => {
  test('lets a value through once its limit has been raised', async () => {
    await send('raised', { ...usual, co2: 6000 });
    const entries = await withheld('raised');
    expect(await outcomesOf(entries)).toEqual(['refused']);
    expect(await outcomesOf(entries, {}, underConfig({ co2: { max: 9000 } }))).toEqual([
      'released',
    ]);
  });

  test("does not overturn what was found in the device's history, for a value in company or alone", async () => {
    const [a, b, c, { time }] = payloads('cool-1', 0, 4);
    await send(
      'flat',
      [a, b, c, { time }].map((payload) => ({ ...payload, co2: 400 })),
    );
    const entries = await operator.refused({ device: 'flat', reason: 'flatline', variable: 'co2' });
    expect(entries.map(({ kind }) => kind)).toEqual(['value', 'value']);
    expect(await outcomesOf(entries)).toEqual(['refused', 'refused']);
    expect(await outcomesOf(entries, { force: true })).toEqual(['released', 'released']);
    await local.drain();
    expect((await operator.stored({ device: 'flat' })).map(({ values }) => values.co2)).toEqual([
      400, 400, 400, 400,
    ]);
  });

  test('refuses in words a value that cannot be read, until it can', async () => {
    await send('garbled', { ...usual, co2: 'ERR' });
    const entries = await withheld('garbled');
    expect(entries).toMatchObject([{ verdict: 'invalid', findings: [{ value: 'ERR' }] }]);
    expect(await release(operator.stack, [entries[0].id], { force: true })).toMatchObject([
      { outcome: 'refused', detail: expect.stringContaining('co2 "ERR" is not a number') },
    ]);
    expect(await outcomesOf(entries, {}, underConfig({ co2: { missing: ['ERR'] } }))).toEqual([
      'released',
    ]);
  });
});

describe('marks and tags', () => {
  const marked = {
    device: 'followed',
    time: usual.time,
    values: [999, usual.humidity, null, 7],
    inputFindings: [
      {
        variable: 'humidity',
        quality: 'suspect',
        reason: 'sender',
        value: usual.humidity,
        expected: null,
        detail: 'humidity is uncertain',
      },
    ] as const,
    tags: { site: 'a=b' },
  };
  const exported = async (tag: string) =>
    (await command('export', '--tag', tag)).trim().split('\n');

  test('reach exports, and filter them and the quarantine', async () => {
    await send('followed', encodeReadings(local.config, [marked]));
    const [header, ...rows] = await exported('site=a=b');
    expect(header).toBe(
      'time,device,partition,score,flag,site,temperature,temperature_quality,humidity,humidity_quality,co2,co2_quality,serial,serial_quality',
    );
    expect(rows.map((row) => row.split(',').slice(5).join())).toEqual([
      `a=b,,4,${usual.humidity},3,,9,7,2`,
    ]);
    expect(await operator.stored({ tags: { site: 'b' } })).toEqual([]);
    expect(await operator.refused({ tags: { site: 'b' } })).toEqual([]);
    const listed = await command(
      'quarantine',
      '--tag',
      'site=a=b',
      '--variable',
      'temperature',
      '--json',
    );
    expect(JSON.parse(listed)).toMatchObject([{ device: 'followed', tags: marked.tags }]);
  });

  test('reach summaries and attached queues, which also hear of a release', async () => {
    const heard = await local.subscribe('weir/plant/summaries/#');
    await command('quarantine', 'release', '--all', '--device', 'followed', '--force');
    await local.drain();
    const { facts } = (await until(() => heard[0])).body;
    expect(Object.fromEntries(facts.map((f) => [f.property, [f.value, f.quality]]))).toEqual({
      temperature: [999, undefined],
      humidity: [usual.humidity, 'suspect'],
      serial: [7, undefined],
    });

    const messages = await receiveAll(operator.stack, 'mine');
    const own = messages
      .flatMap(({ readings = [] }) => readings)
      .filter((r) => r.device === 'followed');
    const [reading, amendment] = own.sort((a, b) => a.key.length - b.key.length);
    expect(own).toHaveLength(2);
    expect(reading).toMatchObject({
      tags: marked.tags,
      marks: [{ withheld: true }, { quality: 'suspect' }],
    });
    expect([amendment.amends, amendment.values]).toEqual([reading.key, { temperature: 999 }]);
  });
});

test('after all that, the running counts agree with what is stored', async () => {
  await local.drain();
  const { partitions, ...counts } = await recount(operator.stack);
  const shown = await status(operator.stack);
  expect(shown).toMatchObject(counts);
  expect(shown.withheld).toBe((await operator.refused({ kind: 'value' })).length);
  expect(shown.partitions).toMatchObject(partitions.map(({ count }) => ({ count })));
});
