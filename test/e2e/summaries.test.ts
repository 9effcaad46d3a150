import { readFileSync } from 'node:fs';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { ACCOUNT, refusal, REGION, type Interceptor } from '../../infra/local/calls.js';
import { watch } from '../../lib/client/follow.js';
import { redrive } from '../../lib/client/index.js';
import { listSubscriptions, subscribe } from '../../lib/client/subscriptions.js';
import { range } from '../../lib/collections.js';
import { queues, topics } from '../../lib/names.js';
import type { Notification } from '../../lib/summaries/index.js';
import { DAY } from '../../lib/time.js';
import { seeded } from '../bench/summaries/generator.js';
import { weir } from '../support/cli.js';
import { RICE, RICE_SUMMARY, valuesOf } from '../support/facts.js';
import { PLANT, payloadAt, payloads } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { until, useStack } from '../support/stack.js';

const arn = (service: string, name: string) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${name}`;
const declared = (destination: string) => ({
  subscriber: destination,
  destination,
  entity: 'Rice_University',
  windowSize: 10,
});

const local = useStack({
  concurrency: 3,
  config: {
    ...PLANT,
    summaries: {
      destinations: {
        jobs: { type: 'sqs' },
        fan: { type: 'sns' },
        theirs: { type: 'sqs', arn: arn('sqs', 'theirs') },
      },
      subscriptions: ['jobs', 'fan', 'theirs'].map(declared),
    },
  },
});

let operator: Operator;
let heard: { topic: string; body }[];
beforeAll(async () => {
  operator = await operate(local);
  heard = await local.subscribe(topics.summaries('plant', '#'));
  for (const QueueName of ['theirs', 'fanned']) {
    await operator.stack.queues.client.send(new CreateQueueCommand({ QueueName }));
  }
  const TopicArn = arn('sns', 'weir-plant-to-fan');
  await new SNSClient(local.sdk).send(
    new SubscribeCommand({ TopicArn, Protocol: 'sqs', Endpoint: arn('sqs', 'fanned') }),
  );
});

const sendFacts = (facts: unknown, publisher = 'bms') =>
  local.publish(topics.facts('plant', publisher), facts);
const at = (subscriber: string, wanted: (level: string) => boolean) =>
  heard
    .filter(({ topic }) => topic.split('/')[3] === subscriber && wanted(topic.split('/')[4]))
    .map(({ body }) => body);
const replies = (subscriber: string) => at(subscriber, (level) => level === '_reply');
const deliveries = (subscriber: string): Notification[] =>
  at(subscriber, (level) => level !== '_reply');
const distinct = (subscriber: string) => [
  ...new Map(deliveries(subscriber).map((n) => [n.id, n])).values(),
];
const counted = (subscriber: string) => distinct(subscriber).reduce((sum, n) => sum + n.events, 0);

/** Resolves with the answer. */
async function ask(subscriber: string, request: object) {
  const requestId = String(replies(subscriber).length);
  await local.publish(topics.subscribe('plant', subscriber), { ...request, requestId });
  return until(() => replies(subscriber).find((reply) => reply.requestId === requestId));
}

async function receive(queue: string) {
  const { queues } = operator.stack;
  const command = new ReceiveMessageCommand({ QueueUrl: queues.url(queue) });
  const message = await until(async () => (await queues.client.send(command)).Messages?.[0]);
  return JSON.parse(message.Body);
}

describe("the paper's example", () => {
  test('reaches an MQTT subscriber as five distinct facts', async () => {
    const request = { entity: '<Rice_University>', k: 5, windowSize: 10, ranking: 'Diversity' };
    await local.publish(topics.subscribe('plant', 'student'), request);
    await local.drain();
    for (const { publisher, ...fact } of RICE) await sendFacts(fact, publisher);

    const summary = await until(() => deliveries('student')[0]);
    expect(summary).toMatchObject({
      v: 1,
      entity: 'Rice_University',
      closedBy: 'count',
      events: 10,
    });
    expect(summary.facts).toHaveLength(5);
    expect(valuesOf(summary.facts)).toEqual(RICE_SUMMARY);
  });

  test("reaches the stack's own SQS queue, an existing queue and an SNS topic", async () => {
    const { Message } = await receive('fanned');
    const bodies = [
      await receive('weir-plant-to-jobs'),
      await receive('theirs'),
      JSON.parse(Message),
    ];
    expect(bodies.map(({ subscriber }) => subscriber)).toEqual(['jobs', 'theirs', 'fan']);
    for (const { facts } of bodies) expect(valuesOf(facts)).toEqual(RICE_SUMMARY);
  });
});

describe('a subscriber', () => {
  test('is told why a request is refused', async () => {
    await local.publish(topics.subscribe('plant', 'careless'), '{entity');
    expect(await until(() => replies('careless')[0])).toMatchObject({ status: 'refused' });
    expect(await ask('careless', { entity: 'x', destination: 'jobs' })).toMatchObject({
      status: 'refused',
      error: expect.stringContaining('destination'),
    });
  });

  test("cannot end another's subscription", async () => {
    await ask('owner', { entity: 'tank-1' });
    await ask('stranger', { action: 'unsubscribe', id: 'tank-1' });
    const owners = async () =>
      (await listSubscriptions(operator.stack)).filter((s) => s.id === 'tank-1');
    expect(await owners()).toMatchObject([{ subscriber: 'owner', origin: 'mqtt' }]);
    await ask('owner', { action: 'unsubscribe', id: 'tank-1' });
    expect(await owners()).toEqual([]);
  });

  test('finds an entity by a label that another function saw, and is told when time is up', async () => {
    await ask('seeker', { entity: 'hot water', maxWait: 1 });
    await sendFacts({ subject: 'b-17', property: 'label', value: 'Hot water' });
    await local.drain();
    const hasKilled = { yet: false };
    const killOnce: Interceptor = (call, next) => {
      if (call.caller.name === 'summarise' && call.caller.kill && !hasKilled.yet) {
        hasKilled.yet = true;
        call.caller.kill();
      }
      return next(call);
    };
    await local.intercepting(killOnce, async () => {
      await sendFacts({ subject: 'b-17', property: 'flow', value: 3 });
      await until(() => counted('seeker') === 2);
    });
    expect(distinct('seeker').map(({ closedBy }) => closedBy)).not.toContain('count');
    expect(valuesOf(distinct('seeker').flatMap(({ facts }) => facts))).toEqual({
      label: 'Hot water',
      flow: 3,
    });
  });
});

test('a malformed fact is quarantined once, and its neighbours are counted', async () => {
  await ask('tolerant', { entity: 'tank-2', windowSize: 2 });
  const good = (property: string) => ({ subject: 'tank-2', property, value: 1 });
  await sendFacts([good('a'), { subject: 'tank-2', value: 1 }, good('b')], 'sloppy');
  await local.drain();
  await until(() => counted('tolerant') === 2);
  expect(await operator.refused({ device: 'sloppy' })).toMatchObject([
    { kind: 'fact', reason: 'malformed', detail: expect.stringContaining('property') },
  ]);
});

test('facts and readings that nobody subscribes to cause no write and no message', async () => {
  const before = local.calls.length;
  await sendFacts({ subject: 'unwanted', property: 'label', value: 'Unwanted' });
  await warmUp(local);
  const made = (name: string) => [
    ...new Set(
      local.calls
        .slice(before)
        .filter(({ caller }) => caller.type === 'function' && caller.name === name)
        .map(({ action }) => action),
    ),
  ];
  expect(made('summarise')).toEqual(['Query']);
  expect(made('store').sort()).toEqual(['BatchWriteItem', 'Query']);
});

test('accepted readings become facts, and rejected ones only a fact about health', async () => {
  await ask('nurse', { entity: 'cool-1', windowSize: 1 });
  const said = () => distinct('nurse').flatMap(({ facts }) => facts);
  const good = payloadAt('cool-1', 50);
  await local.publishReadings('cool-1', good);
  await until(() => counted('nurse') === 2);
  expect(said()).toContainEqual(
    expect.objectContaining({ property: 'temperature', value: good.temperature, unit: '°C' }),
  );

  await local.publishReadings(
    'cool-1',
    payloads('cool-1', 51, 56).map((p) => ({ ...p, temperature: 999 })),
  );
  await local.drain();
  await until(() => counted('nurse') === 3);
  expect(said().slice(2)).toMatchObject([
    { subject: 'cool-1', property: 'health', value: 'failing' },
  ]);

  await local.publishReadings('cool-1', payloadAt('cool-1', 56));
  await until(() => counted('nurse') === 6);
  expect(valuesOf(said()).health).toBe('ok');
  expect(JSON.stringify(said().map(({ value, max }) => [value, max]))).not.toContain('999');
});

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
    if (call.caller.type !== 'function' || draw > 0.1) return next(call);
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

describe('the operator', () => {
  const run = (...args: string[]) =>
    weir(['subscribe', ...args, '--stack', local.stackName], { env: local.env });

  test('watches an entity, which leaves no subscription behind', async () => {
    const seen: Notification[] = [];
    const terms = { entity: 'tank-4', windowSize: 1 };
    const watching = await watch(operator.stack, terms, { onNotification: (n) => seen.push(n) });
    await sendFacts({ subject: 'tank-4', property: 'level', value: 4 });
    await local.drain();
    await watching.stop();
    expect(seen).toMatchObject([{ facts: [{ value: 4 }] }]);
    expect((await listSubscriptions(operator.stack)).map((s) => s.entity)).not.toContain('tank-4');
  });

  test('adds, lists, follows and removes a subscription by command', async () => {
    await run('add', 'tank-5', '--subscriber', 'ops', '--window', '1', '--expires-in', '600');
    expect(JSON.parse((await run('list', '--subscriber', 'ops', '--json')).stdout)).toMatchObject([
      { id: 'tank-5', windowSize: 1, origin: 'operator', expiresAt: expect.stringMatching(/Z$/) },
    ]);

    let followed: { stdout: string } | undefined;
    void run('follow', 'ops', '--count', '1', '--json').then((result) => (followed = result));
    const { stdout } = await until(async () => {
      await sendFacts({ subject: 'tank-5', property: 'level', value: 5 });
      await local.drain();
      return followed;
    });
    expect(deliveries('ops')).toContainEqual({ v: 1, ...JSON.parse(stdout) });

    expect(await run('remove', 'ops', 'tank-5')).toMatchObject({ status: 0 });
    expect(await run('remove', 'jobs', 'Rice_University')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('declared in the configuration'),
    });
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
