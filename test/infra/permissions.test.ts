import { ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { ACCOUNT, nameIn, refusal, REGION } from '../../infra/local/calls.js';
import { LAMBDA } from '../../lib/aws/service-limits.js';
import { flag, redrive, release } from '../../lib/client/index.js';
import { range, take } from '../../lib/collections.js';
import { PROBE_LEVEL, probePayload } from '../../lib/model/probe.js';
import { NO_DEVICE } from '../../lib/names.js';
import { shardOf } from '../../lib/formats/keys.js';
import { shardMessage } from '../../lib/store/shards/packing.js';
import { MOST_BITS, WHOLE } from '../../lib/store/shards/parcel.js';
import { Queue } from '../support/cdk.js';
import { operate } from '../support/operator.js';
import { deniedRequests, permissionCheck } from '../support/permissions.js';
import { useStack } from '../support/stack.js';

const check = permissionCheck();
const stack = useStack({
  config: {
    name: 'plant',
    partitions: ['north', 'south'],
    variables: { temperature: {} },
    gate: { warmup: 40 },
    deployment: { shards: 2 },
    summaries: {
      destinations: { queue: { type: 'sqs' }, topic: { type: 'sns' } },
      subscriptions: ['mqtt', 'queue', 'topic'].map((destination) => ({
        subscriber: destination,
        destination,
        entity: 'boiler',
        windowSize: 7,
        maxWait: 1,
      })),
    },
  },
  extend: (scope) => {
    scope.weir.attachQueue(new Queue(scope, 'All', { queueName: 'all' }));
    scope.weir.attachQueue(new Queue(scope, 'South', { queueName: 'south' }), {
      partitions: ['south'],
    });
  },
  settleSeconds: 1,
  interceptors: [check.interceptor],
});

const ofType = (type) => stack.resources.filter((resource) => resource.type === `AWS::${type}`);
let operator;

/** Takes every path: a split, warm-up, resend, quarantine, release, edits, a failing rule, a damaged parcel, an incident, facts, summaries, a removed subscription, overflow and probes. */
beforeAll(async () => {
  const start = Date.now() - 3_600_000;
  const series = (from, count) =>
    Array.from({ length: count }, (_, i) => ({
      time: start + 1000 * (from + i),
      temperature: 20 + Math.sin(from + i),
    }));

  operator = await operate(stack);
  await operator.stack.registry.updateSubscriber('gone', (own) => ({ ...own, started: ['old'] }));
  await operator.stack.tables.ledger.put({ pk: 'shards', sk: WHOLE, revision: 0, dueAt: 0 });
  await stack.publish('weir/plant/subscribe/panel', { entity: 'hot water', maxWait: 1 });
  await stack.publish('weir/plant/subscribe/panel', '???');
  await stack.publishReadings('boiler', series(0, 50));
  await stack.drain();

  for (let from = 50; from < 650; from += 200) {
    await stack.publishReadings('boiler', series(from, 200));
    await stack.drain();
  }
  await stack.publishReadings('boiler', series(0, 50));
  await stack.publishReadings('pump', { temperature: 4000 }, 'south');
  for (let i = 0; i < 30; i++) await stack.publishReadings('pump', '???', 'south');
  await stack.publish('weir/plant/facts/bms', {
    subject: 'boiler',
    property: 'label',
    value: 'Hot water',
  });
  await stack.publish('weir/plant/facts/bms', '???');
  await flag(operator.stack, { device: 'boiler', from: start + 649_000, as: 'bad', note: 'n' });
  await stack.publish('weir/plant/subscribe/late', { entity: 'boiler', fromCurrent: true });
  for (const id of range(25)) {
    const terms = { id: `s${id}`, entity: 'meter-1', windowSize: 1000 };
    await stack.publish('weir/plant/subscribe/busy', terms);
  }
  await stack.drain();
  const pulses = range(1000).map((value) => ({ subject: 'meter-1', property: 'pulse', value }));
  await stack.publish('weir/plant/facts/bms', pulses);
  await stack.intercepting(
    async (call, next) =>
      call.caller.type === 'rule' && call.input.QueueUrl.includes('inbox')
        ? refusal('sqs', 'InternalError', 'The inbox is down.', 500)
        : next(call),
    () => stack.publishReadings('boiler', series(650, 1)),
  );
  await stack.drain();

  const [rejected] = await operator.refused({ device: 'pump', verdict: 'rejected' });
  await release(operator.stack, [rejected.id], { force: true });
  await redrive(operator.stack);
  const { config, queues } = operator.stack;
  const parcel = {
    earliest: 0,
    receivedFrom: 0,
    readings: 1,
    payloads: 0,
    v: 1,
    data: Buffer.of(7),
  };
  // Unreadable messages that are this late are looked for in the quarantine, by device or by id.
  const late = ['boiler', NO_DEVICE].map((level) => ({
    queue: 'weir-plant-inbox-north',
    body: {
      v: 1,
      kind: 'readings',
      topic: `weir/plant/readings/north/${level}`,
      receivedAt: start,
      payload: btoa('???'),
    },
  }));
  await queues.sendAll([...late, shardMessage(config, { shard: `${WHOLE}0`, parcel })]);
  // The seal ends a flag that was to last until its incident closed.
  const { annotations, health } = operator.stack;
  const [incident] = await take(health.incidents.query({ device: 'pump' }));
  const { id, device } = incident;
  const stretch = {
    device,
    variable: 'temperature',
    from: Date.now(),
    to: null,
    author: '',
    note: '',
  };
  await annotations.append('readings', () => ({
    kind: 'flag',
    quality: 'bad',
    incident: id,
    ...stretch,
  }));
  await health.incidents.put({ ...incident, closedAt: Date.now() });
  for (const path of ['readings/north', 'facts', 'subscribe']) {
    await stack.publish(`weir/plant/${path}/${PROBE_LEVEL}`, probePayload(crypto.randomUUID()));
  }
  await stack.drain({ delayed: true });
});

test('the exchange has forgotten the start of a subscription that is no longer configured', async () => {
  const { subscribers } = await operator.stack.registry.readShard(shardOf('gone'));
  expect(subscribers.find(({ name }) => name === 'gone').started).toEqual([]);
});

test('the roles allow every call that the functions, mappings and rules make', async () => {
  expect(await check.denied(stack.resources)).toEqual([]);
});

test('taking away any one grant makes one of those calls fail', async () => {
  // Lambda itself makes the first two calls, and a function on an emulator knows its IoT endpoint.
  const onlyOnAws = /^logs:|^sqs:GetQueueAttributes$|^iot:DescribeEndpoint$/;
  const spare = [];
  // Only a deployment invokes that function, so removal.test.ts checks its role.
  for (const policy of ofType('IAM::Policy').filter(({ id }) => !id.includes('Evacuate'))) {
    const { PolicyDocument, Roles } = policy.properties;
    const grants = PolicyDocument.Statement.flatMap(({ Effect, Action, Resource }) =>
      [Action].flat().map((action) => ({ Effect, Action: action, Resource })),
    );
    for (const grant of grants.filter(({ Action }) => !onlyOnAws.test(Action))) {
      const Statement = grants.filter((other) => other !== grant);
      const properties = { Roles, PolicyDocument: { ...PolicyDocument, Statement } };
      const affected = check
        .requests()
        .filter(({ role, action }) => nameIn(role) === Roles[0] && action === grant.Action);
      const denied = await deniedRequests(affected, [{ ...policy, properties }]);
      if (denied.length === 0) spare.push(`${Roles[0]} ${grant.Action} ${grant.Resource}`);
    }
  }
  // The seal changes shards only for a taught model, which e2e/taught.test.ts runs under the same check.
  const isForModel = (grant) => /SealRole.*(Ledger|Quarantine|dead-letters)/.test(grant);
  expect(spare.filter((grant) => !isForModel(grant))).toEqual([
    // It forgets a check's annotations only after hours.
    expect.stringMatching(/SealRole.* dynamodb:BatchWriteItem/),
    // For devices and messages that an earlier release left.
    expect.stringMatching(/SummariseRole.* dynamodb:BatchGetItem .*Ledger/),
    expect.stringMatching(/StoreRole.* s3:PutObject .*pending/),
    // Without it, S3 answers for a missing checkpoint as for a forbidden one.
    expect.stringMatching(/ExchangeRole.* s3:ListBucket/),
    expect.stringMatching(/GateRole.* s3:ListBucket/),
  ]);
});

async function maySend(role, queue) {
  const resource = `arn:aws:sqs:${REGION}:${ACCOUNT}:${queue}`;
  const request = { role, action: 'sqs:SendMessage', resource };
  return (await deniedRequests([request], stack.resources)).length === 0;
}

test("no rule can write to a store queue, or to another Weir's inbox", async () => {
  const [{ properties }] = ofType('IoT::TopicRule');
  const role = properties.TopicRulePayload.Actions[0].Sqs.RoleArn;
  expect(await maySend(role, 'weir-plant-inbox-north')).toBe(true);
  expect(await maySend(role, 'weir-plant-store-north')).toBe(false);
  expect(await maySend(role, 'weir-plant2-inbox-north')).toBe(false);
});

test('no function can feed itself, except where the hops are counted', async () => {
  const mappings = ofType('Lambda::EventSourceMapping')
    .map(({ properties }) => properties)
    .filter(({ EventSourceArn }) => !EventSourceArn.endsWith('-overflow'));
  // A gate passes a message on only to a shard with a longer name.
  expect(1 + MOST_BITS).toBeLessThan(LAMBDA.recursionDepth);
  const gates = mappings
    .filter(({ EventSourceArn }) => EventSourceArn.endsWith('.fifo'))
    .map(({ FunctionName }) => FunctionName);
  const feeds = new Map();
  for (const { ref, properties } of ofType('Lambda::Function')) {
    feeds.set(ref, []);
    for (const { EventSourceArn, FunctionName } of mappings) {
      if (gates.includes(ref) && gates.includes(FunctionName)) continue;
      if (await maySend(properties.Role, nameIn(EventSourceArn))) feeds.get(ref).push(FunctionName);
    }
  }
  const longestChain = (from, length = 1) =>
    length === 16
      ? length
      : Math.max(length, ...feeds.get(from).map((next) => longestChain(next, length + 1)));
  // Evacuate, sort, gate, store, summarise, deliver.
  expect(Math.max(...[...feeds.keys()].map((name) => longestChain(name)))).toBe(6);
});

test('an attached queue gets exactly the stored readings of its partitions', async () => {
  const sqs = new SQSClient(stack.sdk);
  async function received(queue) {
    const QueueUrl = `${stack.endpoint}/${ACCOUNT}/${queue}`;
    const { Messages = [] } = await sqs.send(
      new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, VisibilityTimeout: 600 }),
    );
    const batch = Messages.flatMap(({ Body }) => JSON.parse(Body).readings);
    return batch.length === 0 ? [] : [...batch, ...(await received(queue))];
  }
  /** Each reading as its latest change leaves it. This stack has one variable. */
  const byKey = (list) =>
    Object.fromEntries(
      list
        .toSorted((a, b) => (a.revision ?? 0) - (b.revision ?? 0))
        .map(({ key, amends = key, ...rest }) => [amends, { ...rest, revision: undefined }]),
    );
  const stored = await operator.stored();
  const south = stored.filter(({ partition }) => partition === 'south');

  expect(south.length).toBeGreaterThan(0);
  expect(south.length).toBeLessThan(stored.length);
  expect(byKey(await received('all'))).toEqual(byKey(stored));
  expect(byKey(await received('south'))).toEqual(byKey(south));
});
