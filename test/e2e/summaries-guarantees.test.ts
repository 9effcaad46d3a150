import { readFileSync } from 'node:fs';
import { DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { refusal, type Interceptor } from '../../infra/local/calls.js';
import { redrive } from '../../lib/client/index.js';
import { subscribe } from '../../lib/client/subscriptions.js';
import { range } from '../../lib/collections.js';
import { queues } from '../../lib/names.js';
import { DAY } from '../../lib/time.js';
import { seeded } from '../bench/summaries/generator.js';
import { valuesOf } from '../support/facts.js';
import { PLANT } from '../support/fleet.js';
import { operate, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';
import { useSubscribers } from '../support/subscribers.js';

const local = useStack({ config: PLANT, concurrency: 3 });
const { sendFacts, ask, deliveries, distinct, counted } = useSubscribers(local);

let operator: Operator;
beforeAll(async () => void (operator = await operate(local)));

test('shuffled, repeated facts with skewed clocks are counted once each, through faults', async () => {
  await ask('auditor', { entity: 'meter-1', ranking: 'none', windowSize: 20, maxWait: 900 });
  const random = seeded(7);
  const skews = [0, -3 * DAY, 365 * DAY, 30_000];
  const publications = range(40).map((p) =>
    range(15).map((i) => ({
      subject: 'meter-1',
      property: 'pulse',
      value: p * 15 + i,
      time: Date.now() + skews[p % 4],
      ...(p % 2 === 0 && { id: `${p}.${i}` }),
    })),
  );
  const resent = publications.filter((_, p) => p % 4 === 0);
  const faults = { lost: 0, unnoticed: 0, repeated: 0, killed: 0 };
  const unreliable: Interceptor = async (call, next) => {
    const draw = random();
    if (call.caller.type === 'rule' && draw < 0.3) {
      faults.repeated++;
      await next(call);
    }
    // The exchange has no part in summaries, and a drain gives up if it keeps failing.
    const spared = call.caller.type !== 'function' || call.caller.name === 'exchange';
    if (spared || draw > 0.1) return next(call);
    if (draw < 0.05) {
      faults.lost++;
      return refusal(call.service, 'AccessDenied', 'injected');
    }
    const reply = await next(call);
    if (call.action === 'PutItem' && faults.killed < 2) {
      faults.killed++;
      call.caller.kill();
      return reply;
    }
    faults.unnoticed++;
    return refusal(call.service, 'InternalFailure', 'injected', 500);
  };

  await local.intercepting(unreliable, async () => {
    for (const facts of [...publications, ...resent].sort(() => random() - 0.5))
      await sendFacts(facts);
    await local.drain();
  });
  await redrive(operator.stack);
  await local.drain();
  await until(() => counted('auditor') >= 600);

  const values = distinct('auditor').flatMap(({ facts }) =>
    facts.map(({ value }) => Number(value)),
  );
  expect(values.sort((a, b) => a - b)).toEqual(range(600));
  expect(
    distinct('auditor')
      .map((n) => n.sequence)
      .sort((a, b) => a - b),
  ).toEqual(range(31).slice(1));
  expect(faults.repeated).toBeGreaterThan(0);
  expect(faults.lost + faults.unnoticed + faults.killed).toBeGreaterThan(0);
});

test.each([
  ['count', { windowSize: 1 }, 'summarise', 'SendMessageBatch'],
  ['time', { maxWait: 1 }, 'deliver', 'Publish'],
])(
  'a window closed by %s and flushed twice carries one id',
  async (closedBy, terms, name, action) => {
    const subject = `twice-${closedBy}`;
    await ask(subject, { entity: subject, ...terms });
    let hasFailed = false;
    const failAfterSending: Interceptor = async (call, next) => {
      const reply = await next(call);
      if (hasFailed || call.caller.name !== name || call.action !== action) return reply;
      hasFailed = true;
      return refusal(call.service, 'AccessDenied', 'injected');
    };
    await local.intercepting(failAfterSending, async () => {
      await sendFacts({ subject, property: 'level', value: 1 });
      await until(() => deliveries(subject).length === 2);
    });
    const [first, second] = deliveries(subject);
    expect(first).toMatchObject({ closedBy, events: 1 });
    expect(second).toEqual(first);
  },
);

test('a failing destination delays no other subscriber, and a redrive completes it', async () => {
  const terms = { entity: 'tank-3', windowSize: 1 };
  await subscribe(operator.stack, { ...terms, subscriber: 'unlucky' });
  await subscribe(operator.stack, { ...terms, subscriber: 'lucky' });
  const hangsThenFails: Interceptor = async (call, next) => {
    if (!(call.input as { topic?: string }).topic?.includes('/unlucky/')) return next(call);
    await until(() => counted('lucky') === 1);
    return refusal('iot', 'UnauthorizedException', 'injected', 403);
  };
  await local.intercepting(hangsThenFails, async () => {
    await sendFacts({ subject: 'tank-3', property: 'level', value: 1 });
    await local.drain();
  });
  expect([counted('lucky'), counted('unlucky')]).toEqual([1, 0]);

  await redrive(operator.stack);
  await until(() => counted('unlucky') === 1);
});

test('a window of the largest facts closes early enough for one publication', async () => {
  await ask('reader', { entity: 'book-1', ranking: 'none', windowSize: 40 });
  const page = (i: number) => ({
    subject: 'book-1',
    property: `page ${i}`,
    value: 'é'.repeat(4000),
  });
  for (const first of [0, 10]) await sendFacts(range(10).map((i) => page(first + i)));
  expect(await until(() => deliveries('reader')[0])).toMatchObject({
    closedBy: 'size',
    events: 12,
  });
});

test('what format version 1 stored and queued is still read', async () => {
  const path = new URL('../fixtures/v1/summaries.json', import.meta.url);
  const { items, messages } = JSON.parse(readFileSync(path, 'utf8'));
  const { ref: TableName } = local.resources.find(
    ({ type, ref }) => type === 'AWS::DynamoDB::Table' && /summaries/i.test(ref),
  );
  const dynamo = new DynamoDBClient(local.sdk);
  for (const { data, ...rest } of items) {
    const Item = { ...rest, ...(data && { data: { B: Buffer.from(data.B, 'base64') } }) };
    await dynamo.send(new PutItemCommand({ TableName, Item }));
  }
  for (const { queue, body } of messages) {
    await operator.stack.queues.sendAll([{ queue: queues.shared('plant', queue), body }]);
    await local.drain();
  }
  await until(() => distinct('archivist').length === 2);
  expect(distinct('archivist')).toMatchObject([
    { sequence: 1, closedBy: 'count', events: 130 },
    { sequence: 2, closedBy: 'time', events: 4 },
  ]);
  expect(valuesOf(distinct('archivist')[1].facts)).toEqual({
    health: 'failing',
    level: 131,
    temperature: 21.5,
  });
});

test("a busy subscriber's overflow holds up no other, and a redrive completes it", async () => {
  const terms = { entity: 'silo', windowSize: 1 };
  for (const id of ['a', 'b', 'c']) await ask('busy', { ...terms, id });
  await ask('quiet', { ...terms, entity: 'silo-99' });
  let hasOverflowed = false;
  const failsInOverflow: Interceptor = async (call, next) => {
    const { QueueUrl = '' } = call.input as { QueueUrl?: string };
    hasOverflowed ||= call.action === 'SendMessageBatch' && QueueUrl.endsWith('-overflow');
    const fails = hasOverflowed && call.caller.name === 'summarise' && call.action === 'Query';
    return fails ? refusal(call.service, 'AccessDenied', 'injected') : next(call);
  };
  await local.intercepting(failsInOverflow, async () => {
    await sendFacts(range(100).map((i) => ({ subject: `silo-${i}`, property: 'level', value: i })));
    await until(() => counted('quiet') === 1);
    await local.drain();
  });
  expect(counted('busy')).toBeLessThan(300);

  await redrive(operator.stack);
  await local.drain();
  await until(() => counted('busy') >= 300);
  expect(distinct('busy').map(({ events }) => events)).toEqual(Array(300).fill(1));
});
