/** What an operator's word about an incident or a move does to the values, with the gate's real findings. */
import * as lib from '../../lib/client/index.js';
import { range, take } from '../../lib/collections.js';
import { HOUR, MINUTE, SECOND } from '../../lib/time.js';
import { weir } from '../support/cli.js';
import { START } from '../support/fleet.js';
import { normals } from '../support/normals.js';
import { operate, type Operator } from '../support/operator.js';
import { useStack } from '../support/stack.js';

const variables = {
  limited: { min: -40 },
  free: {},
  strictLimited: { min: -40, strict: true },
  strictFree: { strict: true },
};
const NAMES = Object.keys(variables);
const local = useStack({
  config: { name: 'plant', partitions: ['north'], variables, gate: { warmup: 200 } },
});
let operator: Operator;

const noise = normals();
const PAST = 320;

/** A device whose variables all vary about 20, and that remembers what it has sent. */
function sensorOf(device: string, start = START, interval = 5 * MINUTE) {
  const sent = [];
  const usual = () => Number(noise(20 + Math.sin(sent.length / 5), 0.1).toFixed(2));
  return {
    device,
    sent,
    /** @param change From a reading's usual values and its place among these, the values that differ. */
    async send(count: number, change?: (usual, i: number) => object) {
      for (const i of range(count)) {
        const values = Object.fromEntries(NAMES.map((name) => [name, usual()]));
        sent.push({ time: start + sent.length * interval, ...values, ...change?.(values, i) });
      }
      await local.publishReadings(device, sent.slice(-count));
    },
    open: () => take(lib.incidents(operator.stack, { device, state: 'open' })),
    /** The quality of each value after the sensor's healthy past. An outlier is good, since any value can be one. */
    async qualities(variable: string) {
      const stored = await operator.stored({ device });
      return stored.slice(PAST).map(({ marks }) => {
        const mark = marks?.find((own) => own.variable === variable && own.reason !== 'outlier');
        return mark?.quality ?? 'good';
      });
    },
  };
}

type Sensor = ReturnType<typeof sensorOf>;
const sensors = new Map<string, Sensor>();
const shifted = (name: string, by: number) => (usual) => ({
  [name]: Number((usual[name] + by).toFixed(2)),
});
const times = (count: number, quality: string) => Array(count).fill(quality);

/** Declares a device, which has a healthy past once tests run. */
function healthy(device: string, start?: number, interval?: number) {
  sensors.set(device, sensorOf(device, start, interval));
  return sensors.get(device)!;
}

beforeAll(async () => {
  operator = await operate(local);
  for (const sensor of sensors.values()) await sensor.send(PAST);
  await local.drain();
});

describe('accepting a shift', () => {
  // Beside a jump of 400, the gate takes -999 for one more shifted value.
  const cases = [...NAMES.map((name) => [name, 30]), ['free', 400], ['strictFree', 400]].map(
    ([name, by]) => ({ name, by, sensor: healthy(`sentinel-${name}-${by}`) }),
  );
  beforeAll(async () => {
    for (const { name, by, sensor } of cases) {
      const sentinel = (i: number) => ([20, 30, 31].includes(i) ? { [name]: -999 } : undefined);
      await sensor.send(50, (usual, i) => sentinel(i) ?? shifted(name, by)(usual));
    }
    await local.drain();
  });

  test.each(cases)(
    'of $name by $by makes its values good, and no -999',
    async ({ name, sensor }) => {
      const [{ id, kind }] = await sensor.open();
      expect(kind).toBe('shifted');
      expect(await lib.acceptIncident(operator.stack, id)).toEqual({ closed: [id], released: 47 });
      expect((await sensor.qualities(name)).map((quality) => quality === 'good')).toEqual(
        sensor.sent.slice(PAST).map((reading) => reading[name] !== -999),
      );
      expect(await lib.findIncident(operator.stack, id)).toMatchObject({ settled: 'real' });
      expect(await lib.acceptIncident(operator.stack, id)).toEqual({ closed: [], released: 0 });
    },
  );
});

describe.each([
  { name: 'free', marked: 'suspect' },
  { name: 'strictFree', marked: 'bad' },
])('with the variable $name', ({ name, marked }) => {
  const twice = healthy(`twice-${name}`);
  const ahead = healthy(`ahead-${name}`, Date.now() + 2 * HOUR, SECOND);
  const [moved, early] = [healthy(`moved-${name}`), healthy(`early-${name}`)];
  const replaced = healthy(`replaced-${name}`);
  const other = 'limited';

  beforeAll(async () => {
    for (const sensor of [twice, ahead, replaced]) await sensor.send(40, shifted(name, 60));
    await moved.send(40, (usual, i) => ({
      ...shifted(name, 30)(usual),
      ...(i === 10 && { [other]: 500 }),
      strictLimited: 20.5,
    }));
    await early.send(5, (usual, i) => ({
      ...shifted(name, 30)(usual),
      ...(i === 4 && { [other]: 500 }),
    }));
    await local.drain();
  });

  test("accepting an incident that Retire closed leaves a later one's values alone", async () => {
    const [old] = await twice.open();
    await lib.retireDevice(operator.stack, twice.device);
    await twice.send(40, shifted(name, 60));
    await local.drain();
    expect(await lib.acceptIncident(operator.stack, old.id)).toEqual({ closed: [], released: 40 });
    expect(await twice.qualities(name)).toEqual([...times(40, 'good'), ...times(40, marked)]);
    expect(await twice.open()).toHaveLength(1);
  });

  test('accepting works for a device whose clock is 2 hours ahead', async () => {
    const { id } = (await ahead.open()).find(({ variable }) => variable === name)!;
    expect(await lib.acceptIncident(operator.stack, id)).toMatchObject({ released: 40 });
    expect(await ahead.qualities(name)).toEqual(times(40, 'good'));
  });

  test("a move releases the new level, and not other variables' spikes and stuck values", async () => {
    const faults = async () => [
      await moved.qualities(other),
      await moved.qualities('strictLimited'),
    ];
    const before = await faults();
    for (const own of before) expect(own).toContain('bad');
    await lib.recalibrate(operator.stack, moved.device, { moved: true });
    expect(await moved.qualities(name)).toEqual(times(40, 'good'));
    expect(await faults()).toEqual(before);
  });

  test("a replacement releases none of the broken sensor's values", async () => {
    const [{ id }] = await replaced.open();
    const args = ['devices', 'recalibrated', replaced.device, '--json', '--stack', local.stackName];
    const { stdout } = await weir(args, { env: local.env });
    expect(JSON.parse(stdout)).toEqual({ closed: [id], released: 0 });
    expect(await replaced.qualities(name)).toEqual(times(40, marked));
  });

  test('a move releases the new level before any incident has opened', async () => {
    expect(await early.open()).toEqual([]);
    expect(await lib.recalibrate(operator.stack, early.device, { moved: true })).toEqual({
      closed: [],
      released: 5,
    });
    await early.send(5, shifted(name, 30));
    await local.drain();
    expect(await early.qualities(name)).toEqual(times(10, 'good'));
    expect((await early.qualities(other))[4]).toBe('bad');
  });
});

describe('a confirmed fault', () => {
  const [large, small, late] = ['large', 'small', 'late'].map((device) => healthy(device));
  const [repaired, doubted] = [healthy('repaired'), healthy('doubted')];
  /** The gate gets used to a shift of this size. */
  const SMALL = 5;
  const confirm = async (sensor: Sensor) => {
    const [{ id }] = await take(lib.incidents(operator.stack, { device: sensor.device }));
    return lib.confirmFault(operator.stack, id);
  };
  beforeAll(async () => {
    for (const sensor of [large, repaired]) await sensor.send(40, shifted('limited', 30));
    // The gate takes a chance repeat of a jump's first value for a stuck one.
    await doubted.send(40, (usual, i) => (i < 3 ? { limited: 50 } : shifted('limited', 30)(usual)));
    await small.send(40, shifted('strictLimited', SMALL));
    await late.send(500, shifted('strictLimited', SMALL));
    await local.drain();
  });

  test('flags its whole stretch and later values, until the sensor recovers', async () => {
    const [{ id }] = await large.open();
    const run = (...args: string[]) =>
      weir([...args, '--stack', local.stackName], { env: local.env });
    expect((await run('incidents', 'fault', id)).stdout).toMatch(/flag as bad, for large, limited/);
    expect((await run('incidents', '--device', 'large')).stdout).toMatch(/settled[^]* fault /);
    expect(await confirm(large)).toMatchObject({
      to: null,
      note: expect.stringContaining('level'),
    });
    await large.send(10, shifted('limited', 30));
    await local.drain();
    expect(await large.qualities('limited')).toEqual(times(50, 'bad'));

    await large.send(100);
    await local.drain();
    await local.exchange();
    expect(await large.qualities('limited')).toEqual([...times(50, 'bad'), ...times(100, 'good')]);
    expect(await lib.edits(operator.stack, { device: 'large' })).toHaveLength(1);
  });

  test('outlasts the gate getting used to the wrong level, before or after it is confirmed', async () => {
    await confirm(small);
    await small.send(460, shifted('strictLimited', SMALL));
    await local.drain();
    await confirm(late);
    await local.exchange();
    for (const sensor of [small, late]) {
      expect(await sensor.open()).toEqual([]);
      expect(await sensor.qualities('strictLimited')).toEqual(times(500, 'bad'));
      await sensor.send(30);
    }
    await local.drain();
    for (const { device, sent } of [small, late]) {
      const [{ to }] = await lib.edits(operator.stack, { device });
      expect(to).toBe(sent[PAST + 499].time + 1);
    }
  });

  test('ends when the sensor is recalibrated, and its values stay bad', async () => {
    await confirm(repaired);
    expect(await lib.recalibrate(operator.stack, 'repaired')).toMatchObject({ released: 0 });
    await repaired.send(10, shifted('limited', 30));
    await local.drain();
    expect(await repaired.qualities('limited')).toEqual([
      ...times(40, 'bad'),
      ...times(10, 'good'),
    ]);
  });

  test('is taken back by accepting the incident', async () => {
    const { incident } = await confirm(doubted);
    expect(await lib.acceptIncident(operator.stack, incident!)).toMatchObject({ released: 40 });
    expect(await doubted.qualities('limited')).toEqual(times(40, 'good'));
  });
});
