/** Flags, corrections, releases and their undoing, through the command and every reader. */
import { range, take } from '../../lib/collections.js';
import { parseConfig } from '../../lib/config/config.js';
import * as lib from '../../lib/client/index.js';
import { iso } from '../../lib/time.js';
import { Queue } from '../support/cdk.js';
import { weir } from '../support/cli.js';
import { refused } from '../support/faults.js';
import { payloadAt, payloads, PLANT } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { receiveAll } from '../support/queues.js';
import { until, useStack } from '../support/stack.js';
import { useSubscribers } from '../support/subscribers.js';

const config = { ...PLANT, variables: { ...PLANT.variables, door: { type: 'binary' } }, feed: {} };
const local = useStack({
  config,
  extend: (stack) => stack.weir.attachQueue(new Queue(stack, 'Mine', { queueName: 'mine' })),
});
const { ask, deliveries } = useSubscribers(local);
let operator: Operator;
let feed: { body }[];
beforeAll(async () => {
  operator = await operate(local);
  feed = await local.subscribe('weir/plant/clean/#');
  await warmUp(local);
});

const run = (...args: string[]) => weir([...args, '--stack', local.stackName], { env: local.env });
const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);
const timeOf = (step: number) => payloadAt('cool-1', step).time;
const sent = (from: number, to: number) => payloads('cool-1', from, to).map((p) => p.temperature);
const stretch = (from: number, to: number) => ({
  ...{ variable: 'temperature', from: timeOf(from), to: timeOf(to), note: 'why' },
});
const stretchFlags = (from: number, to: number) => [
  ...['--variable', 'temperature', '--from', iso(timeOf(from)), '--to', iso(timeOf(to))],
];
const temperatures = async (device: string) =>
  (await operator.stored({ device })).map(({ values }) => values.temperature);

/** Stores readings, and runs no exchange and no seal. */
async function stage(device: string, payload: unknown) {
  await local.publishReadings(device, payload);
  const isIdle = async () =>
    (await local.depths()).every((own) => own.name === 'mine' || own.ready + own.inFlight === 0);
  await until(async () => (await isIdle()) && isIdle());
}

async function send(device: string, payload: unknown) {
  await local.publishReadings(device, payload);
  await local.drain();
}

async function expectCountsToAgree() {
  const { partitions, ...counts } = await lib.recount(operator.stack);
  const shown = await lib.status(operator.stack);
  expect(shown).toMatchObject(counts);
  expect(shown.partitions).toMatchObject(partitions.map(({ count }) => ({ count })));
  expect(shown.withheld).toBe((await operator.refused({ kind: 'value' })).length);
}

describe('a flag', () => {
  const device = 'covered';
  let id: string;
  beforeAll(() => send(device, payloads('cool-1', 0, 10)));

  test('is one signed record', async () => {
    const signed = ['--as', 'bad', '--note', 'Under a box', '--author', 'ann'];
    const edit = await json('flag', device, ...stretchFlags(7, 15), ...signed);
    expect(edit).toMatchObject({
      ...{ kind: 'flag', device, variable: 'temperature', author: 'ann', note: 'Under a box' },
      ...{ from: iso(timeOf(7)), to: iso(timeOf(15)), at: expect.stringMatching(/^20.*Z$/) },
    });
    expect(await json('edits')).toEqual([edit]);
    id = edit.id;
  });

  test('shows at once in exports and SQL, beside the raw values', async () => {
    const { stdout } = await run('export', '--device', device, '--raw', '--json');
    expect(JSON.parse(stdout.trim().split('\n')[7])).toMatchObject({
      ...{ temperature: null, temperature_quality: 4, temperature_reason: 'flagged' },
      ...{ temperature_raw: sent(7, 8)[0], humidity_quality: 1 },
    });
    const sql = `SELECT count(temperature), count(temperature_raw), max(temperature_reason) FROM readings WHERE device = '${device}'`;
    expect((await run('query', sql, '--csv')).stdout).toMatch(/^7,10,flagged\s*$/m);
  });

  test('shows at once in the quarantine, the counts, the series and the current values', async () => {
    const { stack } = operator;
    expect(await temperatures(device)).toEqual([...sent(0, 7), null, null, null]);
    expect(await operator.refused({ device })).toMatchObject(
      Array(3).fill({ kind: 'value', reason: 'flagged', detail: 'Under a box' }),
    );
    expect(await lib.status(stack)).toMatchObject({
      withheld: 3,
      devices: [{ device, withheld: 3 }],
    });
    expect(await take(lib.devices(stack, { name: device }))).toMatchObject([
      {
        withheld: 3,
        lastReading: { qualities: { temperature: 'bad', humidity: 'good' } },
        current: { temperature: { time: timeOf(6) }, humidity: { time: timeOf(9) } },
      },
    ]);
    expect((await lib.deviceSeries(stack, device))[9]).toMatchObject({
      values: { temperature: sent(9, 10)[0] },
      marks: [{ reason: 'flagged', withheld: true }],
    });
    await ask('panel', { entity: device, fromCurrent: true, maxWait: 900 });
    expect((await until(() => deliveries('panel')[0])).facts).toContainEqual(
      expect.objectContaining({ property: 'temperature', time: iso(timeOf(6)) }),
    );
  });

  test('covers readings that arrive later, on the feed too', async () => {
    await stage(device, payloads('cool-1', 10, 17));
    const expected = [...sent(0, 7), ...Array(8).fill(null), ...sent(15, 17)];
    expect(await temperatures(device)).toEqual(expected);
    const late = ({ body }) => body.device === device && body.time === iso(timeOf(12));
    expect((await until(() => feed.find(late))).body.values.temperature).toBeNull();
    await local.drain();
    expect(await temperatures(device)).toEqual(expected);
    await expectCountsToAgree();
  });

  test('is undone exactly, and so is its undo', async () => {
    const undo = await json('edits', 'undo', id, '--note', 'Wrong device');
    expect(undo).toMatchObject({ kind: 'undo', undoes: id, note: 'Wrong device' });
    expect(await temperatures(device)).toEqual(sent(0, 17));
    expect(await lib.status(operator.stack)).toMatchObject({ withheld: 0, devices: [] });
    expect(await lib.undoEdit(operator.stack, id)).toMatchObject({ id: undo.id });
    expect((await run('edits')).stdout).toMatch(/undo 1 .*\n1 +flag as bad \(undone\) +covered/);
    await local.drain();

    await lib.undoEdit(operator.stack, undo.id);
    expect(await operator.refused({ device })).toHaveLength(8);
    await local.drain();
    await expectCountsToAgree();
  });

  test('is told to the feed and to attached queues at each change', async () => {
    const [{ key }] = await operator.stored({ device, from: timeOf(7) });
    const history = (changes) =>
      changes
        .filter(({ amends }) => amends === key)
        .sort((a, b) => a.revision - b.revision)
        .map(({ values }) => values);
    const expected = [null, sent(7, 8)[0], null].map((temperature) => ({ temperature }));
    const published = () => history(feed.map(({ body }) => body));
    await until(() => published().length >= 3);
    expect(published()).toEqual(expected);
    const queued = await receiveAll(operator.stack, 'mine');
    expect(history(queued.flatMap(({ readings = [] }) => readings))).toEqual(expected);
  });
});

describe('a correction', () => {
  const device = 'drifted';
  const level = range(8).map((step) => ({ time: timeOf(step), temperature: 20 + (step % 2) / 10 }));
  beforeAll(() => send(device, level));

  test('scales, offsets and drifts, and a filter sees the corrected values', async () => {
    const terms = ['--scale', '2', '--offset', '-0.5', '--drift', '4', '--note', 'Bath'];
    const { stdout } = await run('correct', device, ...stretchFlags(4, 8), ...terms);
    expect(stdout).toMatch(/^Edit \d+: correct scale 2 offset -0.5 drift 4, for drifted/);
    expect(await temperatures(device)).toEqual([20, 20.1, 20, 20.1, 39.5, 40.7, 41.5, 42.7]);
    expect(await operator.stored({ where: 'temperature > 41', raw: true })).toMatchObject([
      { raw: { temperature: 20 }, corrected: ['temperature'] },
      { raw: { temperature: 20.1 } },
    ]);
    expect(await json('current', device)).toMatchObject({ temperature: { value: 42.7 } });
  });

  test('reaches a subscriber, and leaves no trace once undone', async () => {
    await local.drain();
    await ask('lab', { entity: device, windowSize: 1 });
    await send(device, { time: timeOf(8), temperature: 20 });
    const edit = await lib.correct(operator.stack, { device, ...stretch(8, 9), offset: 5 });
    await local.drain();
    const told = () => deliveries('lab').flatMap(({ facts }) => facts.map(({ value }) => value));
    await until(() => told().includes(25));

    const made = await lib.edits(operator.stack, { device });
    expect(made[0]).toEqual(edit);
    for (const { id } of made) await lib.undoEdit(operator.stack, id);
    expect(await temperatures(device)).toEqual([...level.map((p) => p.temperature), 20]);
  });
});

test('a filtered export has what was sent a moment ago', async () => {
  await stage('fresh', { time: timeOf(0), humidity: 56.789 });
  const { stdout } = await run('export', '--where', 'humidity = 56.789', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ device: 'fresh' });
});

describe('a release', () => {
  const hot = (count: number) =>
    payloads('cool-1', 0, count).map((p) => ({ ...p, temperature: 99 }));
  const idsOf = async (filter) => (await operator.refused(filter)).map(({ id }) => id);

  test('is an edit, whose undo withholds the value again', async () => {
    await send('oven', hot(2));
    const ids = await idsOf({ device: 'oven' });
    await run('quarantine', 'release', ids[0], '--force', '--note', 'It was baking');
    const [edit] = await json('edits', '--device', 'oven');
    expect(edit).toMatchObject({ kind: 'release', variable: 'temperature', note: 'It was baking' });
    expect((await temperatures('oven')).toSorted()).toEqual([99, null]);
    await lib.undoEdit(operator.stack, edit.id);
    expect(await idsOf({ device: 'oven' })).toEqual(ids);
  });

  test('of a message that has become readable can be undone, and made again', async () => {
    await send('coded', { time: timeOf(0), temp: 20.5 });
    const [id] = await idsOf({ device: 'coded' });
    const variables = { ...config.variables, temperature: { unit: '°C', path: 'temp' } };
    const mended = { ...operator.stack, config: parseConfig({ ...config, variables }) };
    expect(await lib.release(mended, [id])).toMatchObject([{ outcome: 'released' }]);
    expect(await lib.release(mended, [id])).toMatchObject([{ outcome: 'already-released' }]);
    await local.drain();
    expect([await temperatures('coded'), await idsOf({ device: 'coded' })]).toEqual([[20.5], []]);
    await expectCountsToAgree();

    const [edit] = await lib.edits(operator.stack, { device: 'coded' });
    await lib.undoEdit(operator.stack, edit.id);
    expect(await temperatures('coded')).toEqual([]);
    await expectCountsToAgree();
    await lib.release(operator.stack, await idsOf({ device: 'coded' }));
    expect(await temperatures('coded')).toEqual([20.5]);
    await expectCountsToAgree();
  });

  test('in bulk leaves the counts right, though it and the seal are killed half way', async () => {
    const kilns = ['kiln-1', 'kiln-2', 'kiln-3'];
    for (const device of kilns) await local.publishReadings(device, hot(20));
    await local.drain();
    const { withheld } = await lib.status(operator.stack);
    const ids = (await Promise.all(kilns.map((device) => idsOf({ device })))).flat();

    let [edits, commits] = [0, 0];
    const dying = async (call, next) => {
      const reply = await next(call);
      const isCommit = call.action === 'PutObject' && /_delta_log/.test(call.input.Key);
      if (isCommit && ++commits === 1) call.caller.kill();
      const isEdit = call.action === 'PutItem' && call.caller.type === 'operator';
      return isEdit && ++edits === 2 ? refused(call) : reply;
    };
    await local.intercepting(dying, async () => {
      await expect(lib.release(operator.stack, ids, { force: true })).rejects.toThrow();
      await local.drain();
    });
    expect(commits).toBeGreaterThan(0);
    expect((await lib.status(operator.stack)).withheld).toBe(withheld - 40);

    await lib.release(operator.stack, ids, { force: true });
    await local.drain();
    expect((await lib.status(operator.stack)).withheld).toBe(withheld - 60);
    await expectCountsToAgree();
  });
});

test("one device's quarantine takes no more calls when another is noisy", async () => {
  const callsFor = async (device: string) => {
    const { refused: list } = await operate(local);
    const since = local.calls.length;
    expect(await list({ device })).toHaveLength(2);
    const own = local.calls.slice(since).filter(({ caller }) => caller.type === 'operator');
    // A commit is one small object, and a checkpoint bounds their number.
    return own.filter(({ input }) => !/_delta_log/.test(input.Key)).length;
  };
  const before = await callsFor('oven');
  for (const i of range(120)) await local.publishReadings('noisy', `garbled ${i}`);
  await send(
    'noisy',
    payloads('cool-1', 0, 900).map((p) => ({ ...p, temperature: 99 })),
  );
  expect(await callsFor('oven')).toBeLessThanOrEqual(before);
});

test("an edit's end is shown exactly, since the time that it names is left out", async () => {
  const [from, to] = ['2020-01-05T10:00:00Z', '2020-01-05T10:30:00.001Z'];
  const flags = ['--from', from, '--to', to, '--as', 'bad', '--note', 'why'];
  expect((await run('flag', 'covered', ...flags)).stdout).toContain(`from ${from} to ${to}.`);
  expect((await run('edits')).stdout).toContain(to);
});

describe('bad input', () => {
  const request = { device: 'cool-1', ...stretch(0, 5) };

  test.each([
    [{ device: 'nobody' }, 'No device called "nobody"'],
    [{ variable: 'temprature' }, 'must be one of temperature, humidity, door'],
    [{ variable: 'door' }, 'whose values are numbers'],
    [{ from: '2026-01-05' }, 'must be times'],
    [{ to: timeOf(0) }, 'earlier than the end'],
    [{ to: undefined, drift: 1 }, 'A drift needs the end'],
    [{ note: ' ' }, 'Say why'],
    [{ note: 'x'.repeat(1001) }, 'at most 1000 characters'],
    [{ author: '' }, 'author cannot be empty'],
    [{ offset: 0 }, 'that changes the values'],
    [{ scale: NaN }, 'must be numbers'],
  ])('to the library is refused in words (%#)', async (fields, message) => {
    const correcting = lib.correct(operator.stack, { ...request, offset: 1, ...fields });
    await expect(correcting).rejects.toThrow(message);
  });

  test.each([
    [['flag', 'cool-1', ...stretchFlags(0, 5), '--as', 'bad'], '--note'],
    [
      ['flag', 'cool-1', ...stretchFlags(0, 5), '--note', 'n', '--as', 'ugly'],
      'bad, suspect, good',
    ],
    [
      ['correct', 'cool-1', ...stretchFlags(0, 5), '--note', 'n', '--offset', '0,5'],
      'Give a number',
    ],
    [['edits', 'undo', '999'], 'There is no edit "999"'],
  ])('to the command is wrong usage (%#)', async (args, message) => {
    expect(await run(...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test('makes no edit', async () => {
    expect(await lib.edits(operator.stack, { device: 'cool-1' })).toEqual([]);
  });
});
