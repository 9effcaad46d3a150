import { range, take } from '../../lib/collections.js';
import * as lib from '../../lib/index.js';
import { queues } from '../../lib/names.js';
import { HOUR, MINUTE } from '../../lib/time.js';
import { cdk, Queue } from '../support/cdk.js';
import { receiveAll } from '../support/queues.js';
import { scratchFolder, weir } from '../support/cli.js';
import { operate, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';

const { SubscriptionFilter } = cdk.aws_sns;
const { SqsSubscription } = cdk.aws_sns_subscriptions;

const cwd = scratchFolder();
const local = useStack({
  config: {
    name: 'site',
    partitions: ['north'],
    variables: { temperature: { unit: '°C', max: 60 }, humidity: {} },
    groups: { cellar: { devices: ['cellar-*'] } },
    gate: { warmup: 100 },
    summaries: {
      subscriptions: [{ subscriber: 'panel', entity: '<room-1>', windowSize: 1000, maxWait: 1 }],
    },
  },
  extend(scope) {
    const filterPolicy = { group: SubscriptionFilter.stringFilter({ allowlist: ['cellar'] }) };
    const queue = new Queue(scope, 'Cellar', { queueName: 'cellar' });
    scope.weir.incidentTopic.addSubscription(new SqsSubscription(queue, { filterPolicy }));
  },
});

const NOW = Date.now();
const ROOMS = ['room-1', 'room-2', 'room-3', 'room-4'];
const CELLARS = ['cellar-1', 'cellar-2', 'cellar-3'];
let operator: Operator;
let told;
let summaries;

const reading = (time: number, fields = {}) => ({
  time,
  temperature: Number((21 + Math.sin(time / HOUR) + 0.1 * Math.sin(time)).toFixed(2)),
  humidity: Number((45 + 3 * Math.cos(time / HOUR) + 0.3 * Math.cos(time)).toFixed(2)),
  ...fields,
});

/** A reading every 10 seconds, of which the first is the `from`th since 40 minutes ago. */
const recent = (from: number, count: number, fields = {}) =>
  range(count).map((i) => reading(NOW - 40 * MINUTE + (from + i) * 10_000, fields));

/** Queues a reading as the rule would have at its own time. */
function receivedThen(device: string, time: number) {
  const body = {
    ...{ v: 1, kind: 'readings', id: `${device}-${time}`, partition: 'north', receivedAt: time },
    topic: `weir/site/readings/north/${device}`,
    payload: Buffer.from(JSON.stringify(reading(time))).toString('base64'),
  };
  return { queue: queues.inbox('site', 'north'), body };
}

async function run(...args: string[]) {
  const { status, stdout, stderr } = await weir([...args, '--stack', local.stackName], {
    cwd,
    env: local.env,
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

async function send(device: string, payload: unknown) {
  await local.publishReadings(device, payload);
  await local.drain();
}

const open = (filter = {}) => take(lib.incidents(operator.stack, { state: 'open', ...filter }));
const toldOf = (device: string) =>
  told
    .map(({ body }) => body)
    .filter(({ incidents }) => incidents.some((i) => i.device === device));
const healthFacts = () =>
  summaries.flatMap(({ body }) => body.facts).filter(({ property }) => property === 'health');

beforeAll(async () => {
  operator = await operate(local);
  told = await local.subscribe('weir/site/incidents/#');
  summaries = await local.subscribe('weir/site/summaries/panel/#');
  for (const room of ROOMS) await local.publishReadings(room, recent(0, 60));
  await local.drain();
});

test('a fault opens one incident and closes it, and each is told once', async () => {
  const faulty = recent(60, 40, { temperature: 99 });
  await send('room-1', faulty);
  await send('room-1', faulty);
  const [incident, ...others] = await open();
  expect(others).toEqual([]);
  expect(incident).toMatchObject({
    device: 'room-1',
    variable: 'temperature',
    kind: 'range',
    readings: 40,
  });
  await local.drain({ delayed: true });
  await until(() => healthFacts().at(-1)?.value === 'failing');

  const { stdout } = await run('status');
  expect(stdout).toMatch(/^1 open incident:\n.*\n\w+ +room-1 +range/);
  expect((await run('devices', '--state', 'failing', '--json')).json()).toMatchObject([
    {
      device: 'room-1',
      lastReading: { values: { temperature: 99 }, qualities: { temperature: 'bad' } },
      incidents: [{ id: incident.id }],
    },
  ]);
  const lastGood = recent(59, 1)[0];
  expect((await run('current', 'room-1', '--json')).json()).toMatchObject({
    temperature: { value: lastGood.temperature, time: new Date(lastGood.time).toISOString() },
    humidity: { value: faulty.at(-1).humidity },
  });

  const series = await lib.incidentSeries(operator.stack, incident.id);
  expect(series.points).toHaveLength(100);
  expect(series.withheld.map(({ values }) => values.temperature)).toEqual(Array(40).fill(99));
  expect(series.peers.map(({ device, points }) => [device, points.length])).toEqual(
    ROOMS.slice(1).map((room) => [room, 60]),
  );

  await send('room-1', recent(100, 60));
  await local.drain({ delayed: true });
  await until(() => healthFacts().at(-1)?.value === 'ok');
  expect(toldOf('room-1').map(({ id }) => id)).toEqual([
    `${incident.id}-opened`,
    `${incident.id}-closed`,
  ]);
  expect((await run('incidents', '--closed', '--json')).json()).toMatchObject([
    {
      id: incident.id,
      startedAt: new Date(faulty[0].time).toISOString(),
      closedAt: expect.any(String),
    },
  ]);
});

test("a gateway's devices go silent in one notification, and a reading closes each incident", async () => {
  // They are heard every five minutes for two hours, until an hour ago.
  for (const beat of range(24)) {
    const time = NOW - 3 * HOUR + beat * 5 * MINUTE;
    await operator.stack.queues.sendAll(CELLARS.map((device) => receivedThen(device, time)));
    await until(
      async () => (await operator.stack.queues.depth(queues.inbox('site', 'north'))) === 0,
    );
  }
  // A test's exchanges come irregularly, and a long gap between two would be taken for an outage.
  const { snapshots } = operator.stack;
  const uptime = { exchangedAt: Date.now(), usualGap: MINUTE, pausedAt: 0, resumedAt: 0 };
  await snapshots.commit(await snapshots.head(), uptime);
  await local.drain();
  expect((await open({ kind: 'silent', group: 'cellar' })).map((i) => i.device).sort()).toEqual(
    CELLARS,
  );

  await until(() => toldOf('cellar-1').length > 0);
  expect(toldOf('cellar-2')).toMatchObject([{ event: 'opened', kind: 'silent', count: 3 }]);
  expect(await receiveAll(operator.stack, 'cellar')).toMatchObject([
    { Subject: '[Weir site] Open: 3 devices (silent), in cellar' },
  ]);

  await send('cellar-1', reading(Date.now()));
  expect((await run('devices', 'retire', 'cellar-2')).stdout).toContain('Incidents closed: 1.');
  await local.drain();
  expect(await open()).toMatchObject([{ device: 'cellar-3' }]);
  expect(await take(lib.devices(operator.stack, { state: 'retired' }))).toMatchObject([
    { device: 'cellar-2' },
  ]);
});

test('pages of devices and of incidents leave none out', async () => {
  for (const [page, all] of [
    [lib.devicePage, lib.devices],
    [lib.incidentPage, lib.incidents],
  ]) {
    const items = [];
    for (let cursor; cursor !== null;) {
      const next = await page(operator.stack, { limit: 3, cursor });
      items.push(...next.items);
      cursor = next.next;
    }
    expect(items.length).toBeGreaterThan(3);
    expect(items).toEqual(await take(all(operator.stack)));
  }
});

test('a mute holds the news back until it ends, and accepting releases the values', async () => {
  await run('mute', 'room-2', '--for', '2h', '--note', 'painting');
  await send('room-2', recent(60, 40, { temperature: 99 }));
  expect((await run('status')).stdout).toMatch(/^Muted until .*: device room-2 \(painting\)\.$/m);
  expect(toldOf('room-2')).toEqual([]);
  expect(await lib.unmute(operator.stack, { device: 'room-2' })).toBe(true);
  await local.drain();
  await until(() => toldOf('room-2').length === 1);

  const [{ id }] = await open({ device: 'room-2' });
  expect((await run('incidents', 'accept', id, '--json')).json()).toEqual({
    closed: [id],
    released: 40,
  });
  await local.drain();
  const stored = await operator.stored({ device: 'room-2' });
  expect(stored.filter(({ values }) => values.temperature === 99)).toHaveLength(40);
  expect(await lib.findIncident(operator.stack, id)).toMatchObject({ resolution: 'real' });
});

test('observe-only stores what would be withheld, still opens the incident, and ends', async () => {
  await run('observe', '--for', '1h');
  await send('room-3', recent(60, 40, { temperature: 99 }));
  expect((await lib.status(operator.stack)).overrides.observeUntil).toBeGreaterThan(Date.now());
  expect(await operator.refused({ device: 'room-3' })).toEqual([]);
  expect(await open({ device: 'room-3' })).toMatchObject([{ kind: 'range' }]);

  await lib.observeOnly(operator.stack, null);
  await send('room-3', recent(100, 1, { temperature: 99 }));
  expect(await operator.refused({ device: 'room-3' })).toHaveLength(1);
});

test('erasing a device leaves nothing of it, even if its messages come again', async () => {
  const { stack } = operator;
  expect(await run('devices', 'erase', 'room-3')).toMatchObject({ status: 2 });
  const before = (await operator.stored()).length;
  const erased = (await run('devices', 'erase', 'room-3', '--confirm', 'room-3', '--json')).json();
  expect(erased).toMatchObject({ readings: 101, quarantined: 1, incidents: 1 });
  await stack.queues.sendAll([receivedThen('room-3', NOW - MINUTE)]);
  await local.drain();

  expect(await operator.stored()).toHaveLength(before - 101);
  expect(await take(lib.incidents(stack, { device: 'room-3' }))).toEqual([]);
  const { overview } = await stack.snapshots.read(() => ['overview']);
  const rest = [overview, await take(lib.devices(stack)), await operator.refused(), await open()];
  expect(JSON.stringify(rest)).not.toContain('room-3');

  await send('room-3', reading(Date.now()));
  expect(await lib.deviceInfo(stack, 'room-3')).toMatchObject({ accepted: 1, incidents: [] });
});

test.each([
  [['current', 'nobody'], 'No device called "nobody"'],
  [['incidents', 'accept', 'x'], 'There is no incident "x"'],
  [['mute', '--group', 'attic', '--for', '1h'], '--group must be one of cellar'],
  [['observe'], 'Say how long'],
])('%j is wrong usage', async (args, message) => {
  expect(await run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
