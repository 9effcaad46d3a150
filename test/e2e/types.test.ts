import { quarantined, readings, redrive, release, status } from '../../lib/client/index.js';
import { viewLake } from '../../lib/client/lake.js';
import { range, take } from '../../lib/collections.js';
import { withOnlyType } from '../../lib/config/device-types.js';
import { pack } from '../../lib/formats/encodings.js';
import { birthFormat } from '../../lib/formats/index.js';
import { shortHash } from '../../lib/hash.js';
import { queues } from '../../lib/names.js';
import { timeKey } from '../../lib/formats/keys.js';
import { storeMessages } from '../../lib/store/store-messages.js';
import { scan } from '../../lib/store/lake/scan.js';
import { Queue } from '../support/cdk.js';
import { receiveAll } from '../support/queues.js';
import { weir } from '../support/cli.js';
import { isTo, refused } from '../support/faults.js';
import { START } from '../support/fleet.js';
import { operate } from '../support/operator.js';
import { sparkplug, untyped } from '../support/sparkplug.js';
import { startTestStack, until, useStack, type TestStack } from '../support/stack.js';
import { describeDoctor } from './doctor.js';

const WARMUP = 40;
const SITE = {
  name: 'site',
  gate: { warmup: WARMUP },
  deviceTypes: {
    room: {
      partitions: [{ name: 'room-1', topic: 'esp/{site}/{device}/{variable}/state' }, 'room-2'],
      variables: { temperature: { unit: '°C', max: 60 }, co2: {} },
      payload: { ignoreTopics: ['esp/+/+/status/state'] },
    },
    meter: {
      partitions: [{ name: 'meter-1', topic: 'meters/{device}' }, 'meter-2'],
      variables: { power: { min: 0 }, temperature: { unit: '°F' } },
      gate: { enforce: 'reading' },
      payload: { format: 'influx' },
    },
    pump: {
      partitions: [{ name: 'pump-1', topic: 'spBv1.0/#' }],
      variables: { head: {}, rpm: {} },
      gate: { observeOnly: true, warmup: 10 },
    },
  },
};

const local = useStack({
  config: SITE,
  extend(stack) {
    stack.weir.attachQueue(new Queue(stack, 'Meters', { queueName: 'meters' }), {
      types: ['meter'],
    });
  },
});
let stack;
const command = (...args: string[]) => weir([...args, '--stack', local.stackName], local);
const json = async (...args: string[]) => JSON.parse((await command(...args, '--json')).stdout);
const valuesOf = async (type: string, device: string) =>
  (await take(readings(stack, { type, device }))).map(({ values }) => Object.values(values));

const at = (step: number) => START + step * 60_000;
const wave = (step: number) =>
  Math.round(50 * Math.sin(step * 1.3) + 20 * Math.sin(step * 3.1)) / 100;

// One name, `hall`, is both a room and a meter.
const ROOMS = range(WARMUP + 10).map((step) =>
  step % 2 ? ['co2', 600 + step] : ['temperature', 20 + wave(step)],
);
const METERS = range(2 * WARMUP).map((step) => ({
  power: { 60: -5, 70: 9000 }[step] ?? 300 + 10 * wave(step),
  temperature: 70 + wave(step + 5),
}));
const PUMP = range(12).map((step) => ({ head: -12 - step, rpm: 1400 + step }));

const metrics = (aliases: object, values: object) =>
  Object.entries(values).map(([name, value]) => ({ alias: aliases[name], type: 'Int32', value }));
const birth = (time: number, aliases: object, values: object) =>
  sparkplug(
    time,
    metrics(aliases, values).map((m, i) => ({ ...m, name: Object.keys(values)[i] })),
  );
const data = (time: number, aliases: object, values: object) =>
  untyped(time, metrics(aliases, values));
const [ALIASES, SWAPPED] = [
  { head: 1, rpm: 2 },
  { head: 2, rpm: 1 },
];

/** A warm-up, and then a message that is judged by the snapshot which that gave. */
async function sendMeters(to: TestStack) {
  const lines = METERS.map(
    (m, step) => `mains power=${m.power},temperature=${m.temperature} ${at(step)}`,
  );
  for (const part of [lines.slice(0, WARMUP), lines.slice(WARMUP)]) {
    await to.publish('meters/hall', part.join('\n'));
    await to.drain();
  }
}

beforeAll(async () => {
  ({ stack } = await operate(local));
  for (const [name, value] of ROOMS) await local.publish(`esp/bay/hall/${name}/state`, `${value}`);
  await local.publish('esp/bay/hall/status/state', 'online');
  await local.publish('esp/bay/hall/temperature/state', '85');
  for (const [step, values] of PUMP.entries()) {
    const [kind, encode] = step === 0 ? ['NBIRTH', birth] : ['NDATA', data];
    await local.publish(`spBv1.0/g/${kind}/edge`, encode(at(step), ALIASES, values));
  }
  await local.publish('spBv1.0/g/NDEATH/edge', sparkplug(at(20), []));
  await sendMeters(local);
});

describe('rooms, meters and a Sparkplug node in one stack', () => {
  test("each type's export holds exactly its own values", async () => {
    const exported = async (type: string) =>
      (await command('export', '--type', type, '--json')).stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const [rooms, meters, pumps] = await Promise.all(['room', 'meter', 'pump'].map(exported));
    const held = await take(quarantined(stack, { type: 'room' }));

    const roomValues = [...rooms, ...held.map(({ values }) => values)].flatMap((row) =>
      ['temperature', 'co2']
        .filter((name) => typeof row[name] === 'number')
        .map((name) => [name, row[name]]),
    );
    expect(roomValues.sort()).toEqual([...ROOMS, ['temperature', 85]].sort());
    expect(rooms[0]).toMatchObject({ device: 'hall', site: 'bay' });

    const rejected = (await take(quarantined(stack, { type: 'meter' }))).map(({ time }) => time);
    expect(rejected).toEqual(expect.arrayContaining([at(60), at(70)]));
    expect(meters).toMatchObject(METERS.filter((_, step) => !rejected.includes(at(step))));
    expect(pumps).toMatchObject(PUMP);
    expect(Object.keys({ ...meters[0], ...pumps[0] })).not.toContain('co2');
  });

  test("a type's verdicts are those that it gets alone", async () => {
    const verdicts = async (view) =>
      [...(await take(readings(view))), ...(await take(quarantined(view)))]
        .map(({ time, partition, score, reason, detail }) => ({
          time,
          partition,
          score,
          reason,
          detail,
        }))
        .sort((a, b) => a.time - b.time);
    const alone = await startTestStack({ config: withOnlyType(SITE, 'meter') });
    try {
      await sendMeters(alone);
      const expected = await verdicts((await operate(alone)).stack);
      expect(expected).toHaveLength(METERS.length);
      expect(await verdicts(stack.ofType('meter'))).toEqual(expected);
    } finally {
      await alone.stop();
    }
  });

  test('status counts each type, and what it ignored', async () => {
    expect(await json('status')).toMatchObject({
      rows: ROOMS.length + 1 + METERS.length + PUMP.length,
      types: [
        { type: 'room', rows: ROOMS.length + 1, ignored: 1, warmup: null },
        { type: 'meter', rows: METERS.length, ignored: 0, warmup: null },
        { type: 'pump', rows: PUMP.length, ignored: 1, warmup: null },
      ],
    });
    expect((await command('status')).stdout).toMatch(/^pump +12 +0 +0 +0 +1 +0 +judging$/m);
    expect(local.metric('Retried')).toBe(0);
  });

  test('an attached queue gets the types that it chose', async () => {
    const messages = await receiveAll(stack, 'meters');
    expect(new Set(messages.map(({ type }) => type))).toEqual(new Set(['meter']));
    expect(messages.flatMap((m) => m.readings)).toHaveLength(
      (await valuesOf('meter', 'hall')).length,
    );
  });

  test('the quarantine covers every type, and a command for one type asks which', async () => {
    const entries = await json('quarantine', 'list', '--reason', 'range');
    expect(entries.map(({ type }) => type).sort()).toEqual(['meter', 'room']);
    const released = await json('quarantine', 'release', '--force', ...entries.map(({ id }) => id));
    expect(released).toMatchObject([{ outcome: 'released' }, { outcome: 'released' }]);
    await local.drain();
    expect(await valuesOf('room', 'hall')).toContainEqual([85, null]);
    expect(await valuesOf('meter', 'hall')).toContainEqual([-5, METERS[60].temperature]);

    expect(await command('export')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--type room, meter or pump'),
    });
  });

  test("one type's failing exchange holds up no other's", async () => {
    const isRooms = (call) => isTo('State', call) && call.input.Key?.pk.S.startsWith('room/');
    const before = await stack.ofType('meter').snapshots.head();
    const outcomes = await local.intercepting(
      async (call, next) => (isRooms(call) ? refused(call) : next(call)),
      () => local.exchange(),
    );
    // Each type has an exchange and a seal.
    const failed = outcomes.map(({ error }) => error !== undefined);
    expect(failed).toEqual([true, false, false, true, false, false]);
    expect((await stack.ofType('meter').snapshots.head()).revision).toBe(before.revision + 1);
  });

  test("a removed type's dead letters reach no other type's gate, and what it accepted is stored", async () => {
    const row = {
      ...{ key: 'k', device: 'fan', time: START, receivedAt: START, index: 0, topic: 'fan' },
      ...{ home: 'fan-1', partition: 'fan-1', score: 0, values: { rpm: 900 } },
    };
    const [{ body: accepted }] = storeMessages({ ...stack.config, type: 'fan' }, [
      { partition: row.partition, row },
    ]);
    const of = { deviceType: 'fan', partition: 'fan-1' };
    const queue = queues.shared('site', 'dead-letters');
    await stack.queues.sendAll([
      {
        queue,
        body: { v: 1, kind: 'readings', ...of, id: 'a', payload: btoa('{"temperature": 1}') },
      },
      { queue, body: accepted },
    ]);
    expect(await redrive(stack)).toEqual({ moved: 1, left: 1 });
    await local.drain();

    const stored = async (type: string) => {
      const lake = await viewLake({ ...stack, config: { ...stack.config, type } });
      return take(scan(lake, { device: 'fan' }));
    };
    expect(await stored('fan')).toMatchObject([{ values: { rpm: 900 } }]);
    expect(await stored('room')).toEqual([]);
  });
});

describe('Sparkplug data', () => {
  /** Resolves once a gate has had the message, and has put it off. */
  async function publishEarly(topic: string, payload: Buffer) {
    const since = local.calls.length;
    await local.publish(topic, payload);
    await until(() =>
      local.calls
        .slice(since)
        .some(({ action, caller }) => caller.name === 'sort' && /Visibility/.test(action)),
    );
  }

  /** Makes every wait end at once, so that a message uses up its receives in moments. */
  const impatient = (call, next) => {
    for (const entry of /Visibility/.test(call.action) ? call.input.Entries : [])
      entry.VisibilityTimeout = 0;
    return next(call);
  };

  test('that overtakes its birth, or a rebirth that swaps the aliases, is read by that birth', async () => {
    await publishEarly('spBv1.0/g/NDATA/new', data(at(31), ALIASES, { head: -1, rpm: 1501 }));
    await publishEarly('spBv1.0/g/NDATA/edge', data(at(31), SWAPPED, { head: -31, rpm: 1431 }));
    await local.publish('spBv1.0/g/NBIRTH/new', birth(at(30), ALIASES, { head: 0, rpm: 1500 }));
    await local.publish('spBv1.0/g/NBIRTH/edge', birth(at(30), SWAPPED, { head: -30, rpm: 1430 }));
    await local.publish('spBv1.0/g/NDATA/edge', data(at(29), ALIASES, { head: -29, rpm: 1429 }));
    await local.drain();

    expect(await valuesOf('pump', 'g/new')).toEqual([
      [0, 1500],
      [-1, 1501],
    ]);
    expect((await valuesOf('pump', 'g/edge')).slice(-3)).toEqual([
      [-29, 1429],
      [-30, 1430],
      [-31, 1431],
    ]);
  });

  test('without a birth ends in the quarantine, and is released once the birth has come', async () => {
    const { deadLetters } = (await status(stack)).queues;
    await local.publish('spBv1.0/g/DBIRTH/new/p', birth(at(32), ALIASES, { head: 2, rpm: 2000 }));
    await local.drain();
    // The node's rebirth ends its device's birth.
    await local.publish('spBv1.0/g/NBIRTH/new', sparkplug(at(40), []));
    await local.intercepting(impatient, async () => {
      await local.publish('spBv1.0/g/DDATA/new/p', data(at(42), SWAPPED, { head: 4, rpm: 4000 }));
      await local.drain();
    });
    const [{ id, ...entry }] = await take(quarantined(stack, { type: 'pump' }));
    expect(entry).toMatchObject({ reason: 'no-birth', device: 'g/new/p' });
    expect((await status(stack)).queues.deadLetters).toBe(deadLetters);
    expect(await release(stack, [id])).toMatchObject([{ outcome: 'refused' }]);

    await local.publish('spBv1.0/g/DBIRTH/new/p', birth(at(41), SWAPPED, { head: 3, rpm: 3000 }));
    await local.drain();
    expect(await release(stack, [id])).toMatchObject([{ outcome: 'released' }]);
    await local.drain();
    expect(await valuesOf('pump', 'g/new/p')).toEqual([
      [2, 2000],
      [3, 3000],
      [4, 4000],
    ]);
  });

  test("has its sender's newest birth kept for ever, in whatever order the births are stored", async () => {
    const { births, tables } = stack.ofType('pump');
    for (const time of [2, 3, 1])
      await births.put({ sender: 's', time, receivedAt: time, payload: Buffer.of(time) });
    const items = await take(tables.state.query({ pk: `pump/birth#${shortHash('s')}` }));
    expect(items.map(({ expires }) => expires !== undefined)).toEqual([true, true, false]);

    expect((await births.since('s', 3)).map(({ time }) => time)).toEqual([2, 3]);
  });

  test('is read by a birth that was stored under its own clock, until another comes', async () => {
    const { tables } = stack.ofType('pump');
    const [sender, time] = ['g/old', at(9000)];
    const payload = birth(time, ALIASES, { head: 0, rpm: 1500 });
    const stored = pack(birthFormat, { sender, time, receivedAt: START, payload });
    await tables.state.put({ pk: `pump/birth#${shortHash(sender)}`, sk: timeKey(time), ...stored });
    await local.publish('spBv1.0/g/NDATA/old', data(at(9001), ALIASES, { head: 1, rpm: 1501 }));
    await local.drain();

    // The clock is corrected, steps back, and at last passes the time of the first birth.
    await local.publish('spBv1.0/g/NBIRTH/old', birth(at(50), SWAPPED, { head: 2, rpm: 1502 }));
    await local.publish('spBv1.0/g/NDATA/old', data(at(49.5), SWAPPED, { head: 3, rpm: 1503 }));
    await local.publish('spBv1.0/g/NDATA/old', data(at(9002), SWAPPED, { head: 4, rpm: 1504 }));
    await local.drain();
    expect(await valuesOf('pump', sender)).toEqual([3, 2, 1, 4].map((n) => [n, 1500 + n]));
  });
});

describeDoctor(local);
