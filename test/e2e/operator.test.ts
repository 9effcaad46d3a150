import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { refusal } from '../../infra/local/calls.js';
import { redrive, release } from '../../lib/client/index.js';
import { queues } from '../../lib/names.js';
import { DAY, iso } from '../../lib/time.js';
import { scratchFolder, weir } from '../support/cli.js';
import { DEVICES, PLANT, payloadAt, payloads, START } from '../support/fleet.js';
import { operate, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';
import { idle, traces } from '../support/traces.js';

const folder = scratchFolder();
const local = useStack({ config: { ...PLANT, retention: { readingsDays: 30 } } });
let operator: Operator;
beforeAll(async () => void (operator = await operate(local)));

const run = (...args: string[]) =>
  weir([...args, '--stack', local.stackName], { cwd: folder, env: local.env });
const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);

function writeCsv(name: string, from: number, to: number, extra: string[] = []) {
  const rows = DEVICES.flatMap((device) =>
    payloads(device, from, to).map((p) => [iso(p.time), device, p.temperature, p.humidity].join()),
  );
  const lines = ['time,device,temperature,humidity', ...rows.sort(), ...extra];
  writeFileSync(join(folder, name), lines.join('\n'));
}

test('doctor leaves nothing held in the warm-up, and --strict fails for what it cannot check', async () => {
  const before = await traces(local);
  const { status, stdout } = await run('doctor', '--strict');
  await idle(local);
  expect(stdout).toMatch(/ok +each of 2: It went from IoT Core through sort, gate and store/);
  expect(stdout).toMatch(/Problems: 0\. Warnings: 0\. Not checked: 3\./);
  expect(status).toBe(1);
  expect(await traces(local)).toEqual(before);
});

test('seed fits a snapshot from history, stores none of it, and does not overwrite unasked', async () => {
  writeCsv('history.csv', 0, 100);
  expect(await json('seed', 'history.csv')).toEqual({ fitted: 400 });
  expect(await json('status')).toMatchObject({ warmup: null, rows: 0 });
  expect(await run('seed', 'history.csv')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--replace'),
  });
});

test('send publishes every row, and status accounts for each', async () => {
  const at = iso(START + 200 * 60_000);
  writeCsv('today.csv', 100, 130, [
    `${at},=cmd|x,20,55`,
    `${at},=cmd|x,20,55`,
    `${at},cool-1,,9999`,
    `${at},cool-2,999,`,
    `${at},warm-1,hot,`,
  ]);
  expect(await json('send', 'today.csv')).toEqual({ sent: 125 });
  await local.drain();

  const status = await json('status');
  expect(status).toMatchObject({ rows: 125, invalid: 1, duplicates: 0 });
  expect(status.marks).toContainEqual(expect.objectContaining({ reason: 'range', count: 1 }));
  expect(status.accepted).toBeGreaterThan(110);
  expect((await run('status')).stdout).toMatch(/^No open incidents[^]*125 readings[^]*north/);
});

test('quarantine lists and filters, with reasons', async () => {
  expect((await run('quarantine', '--reason', 'range')).stdout).toMatch(/cool-2 +range .*999/);
  const invalid = await json('quarantine', '--verdict', 'invalid');
  expect(invalid).toMatchObject([{ device: 'warm-1', detail: expect.stringContaining('hot') }]);
});

test('a release judges again, or forces; releasing twice stores once', async () => {
  const [{ id, time }] = await operator.refused({ device: 'cool-1' });
  const { accepted, withheld } = await json('status');
  expect(await json('quarantine', 'release', id)).toMatchObject([{ outcome: 'refused' }]);

  const force = () => release(operator.stack, [id], { force: true });
  await Promise.all([force(), force()]);
  expect(await json('quarantine', 'release', id, '--force')).toMatchObject([
    { outcome: 'already-released' },
  ]);
  await local.drain();

  expect(await operator.stored({ device: 'cool-1', from: time })).toMatchObject([
    { values: { humidity: 9999 } },
  ]);
  expect(await operator.refused({ device: 'cool-1', from: time })).toEqual([]);
  expect(await json('status')).toMatchObject({ accepted, withheld: withheld - 1 });
});

test('a release that is interrupted stays listed, and the next completes it', async () => {
  const [{ id, time }] = await operator.refused({ reason: 'range' });
  await local.intercepting(
    async (call, next) =>
      call.action === 'PutItem' ? refusal('dynamodb', 'AccessDenied', 'no') : next(call),
    () => expect(release(operator.stack, [id], { force: true })).rejects.toThrow(),
  );
  expect(
    await json('quarantine', 'release', '--all', '--reason', 'range', '--force'),
  ).toMatchObject([{ id, outcome: 'released' }]);
  await local.drain();
  expect(await operator.stored({ device: 'cool-2', from: time })).toMatchObject([
    { values: { temperature: 999 } },
  ]);
});

test('what cannot be read cannot be forced', async () => {
  const [{ id }] = await operator.refused({ verdict: 'invalid' });
  expect(await release(operator.stack, [id, 'nothing'], { force: true })).toMatchObject([
    { outcome: 'refused' },
    { outcome: 'not-found' },
  ]);
});

test('export holds exactly the stored values, and text stays text in a spreadsheet', async () => {
  await run('export', '--out', 'all.csv');
  const [header, ...rows] = readFileSync(join(folder, 'all.csv'), 'utf8').trim().split(/\r?\n/);
  expect(header).toContain('time,device,partition');
  expect(rows).toHaveLength((await json('status')).accepted);
  expect(rows.filter((row) => row.includes("'=cmd|x"))).toHaveLength(2);

  const [from, to] = [START + 110 * 60_000, START + 120 * 60_000];
  const range = ['--device', 'warm-2', '--from', iso(from), '--to', iso(to)];
  const { stdout } = await run('export', '--json', ...range);
  const refused = (await operator.refused({ device: 'warm-2' })).map(({ time }) => time);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject(
    payloads('warm-2', 110, 120)
      .filter(({ time }) => !refused.includes(time))
      .map((payload) => ({ ...payload, time: iso(payload.time) })),
  );
});

test("retention runs from a reading's arrival, whatever its own time", async () => {
  const storedIn = async (days: number) => {
    const clock = import.meta.jest.spyOn(Date, 'now').mockReturnValue(Date.now() + days * DAY);
    return (await operator.stored().finally(() => clock.mockRestore())).length;
  };
  expect(await storedIn(29.9)).toBe((await json('status')).accepted);
  expect(await storedIn(30.1)).toBe(0);
});

test('redrive completes dead letters and failed rule actions, and leaves what is not its own', async () => {
  const deadLetters = queues.shared('plant', 'dead-letters');
  const dead = async () => (await local.depths()).find(({ name }) => name === deadLetters)?.ready;
  await local.intercepting(
    async (call, next) => {
      const toInbox =
        call.caller.type === 'rule' &&
        (call.input as { QueueUrl: string }).QueueUrl.endsWith('inbox-south');
      const fails = toInbox || (call.caller.name === 'store' && call.action === 'PutObject');
      return fails ? refusal(call.service, 'AccessDeniedException', 'outage') : next(call);
    },
    async () => {
      await local.publishReadings('unlucky', payloadAt('cool-1', 3));
      await local.publishReadings('unlucky', payloadAt('cool-1', 4), 'south');
      await until(async () => (await dead()) === 2);
    },
  );
  const QueueUrl = operator.stack.queues.url(deadLetters);
  await new SQSClient(local.sdk).send(new SendMessageCommand({ QueueUrl, MessageBody: 'foreign' }));

  const { status, stdout } = await run('redrive', '--json');
  expect([status, JSON.parse(stdout)]).toEqual([1, { moved: 2, left: 1 }]);
  await local.drain();
  const kept = [
    ...(await operator.stored({ device: 'unlucky' })),
    ...(await operator.refused({ device: 'unlucky' })),
  ];
  expect(kept).toHaveLength(2);
});

test.each(['partition', 'partitionName'])(
  'redrive finds the inbox of an envelope that names it in %s',
  async (field) => {
    const body = { v: 1, kind: 'readings', [field]: 'south', id: field };
    await operator.stack.queues.sendAll([{ queue: queues.shared('plant', 'dead-letters'), body }]);
    const since = local.calls.length;
    await redrive(operator.stack);
    const sent = local.calls.slice(since).find(({ action }) => action === 'SendMessageBatch');
    expect(sent.input.QueueUrl).toMatch(/inbox-south$/);
  },
);

test.each([
  [['export', '--partition', 'nort'], '--partition must be one of north, south'],
  [['devices', '--group', 'attic'], '--group cannot be used: none is configured'],
  [['export', '--from', 'soon'], 'Give a date or a time'],
  [['export', '--from', '2026-02-01', '--to', '2026-01-01'], '--from must be earlier'],
  [['export', '--out', 'x.pdf'], '--format'],
  [['quarantine', 'release'], 'Give either the ids'],
])('%j is wrong usage', async (args, message) => {
  expect(await run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test('without a stack, a command says how to get one and shows no stack trace', async () => {
  expect(await weir(['status'], { cwd: folder })).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^weir: No local stack is running.*--stack\.\n$/),
  });
});
