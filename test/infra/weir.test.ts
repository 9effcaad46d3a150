import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNT, nameIn, REGION } from '../../infra/local/calls.js';
import { readOutputs } from '../../lib/aws/outputs.js';
import { range } from '../../lib/collections.js';
import { parseConfig } from '../../lib/config/config.js';
import { configFormat } from '../../lib/formats/index.js';
import { LIMITS } from '../../lib/limits.js';
import { cdk, Queue, Weir } from '../support/cdk.js';
import { scratchFolder } from '../support/cli.js';
import { allows } from '../support/permissions.js';
import { deployer, PLANT } from '../support/template.js';

const { App, Stack, Token } = cdk;
const { Code, Function: LambdaFunction, Runtime } = cdk.aws_lambda;

const deploy = deployer();
const plant = deploy();
const workQueues = plant.all('SQS::Queue').filter((queue) => queue.RedrivePolicy);
const mappingsOf = ({ QueueName }) =>
  plant
    .all('Lambda::EventSourceMapping')
    .filter(({ EventSourceArn }) => nameIn(EventSourceArn) === QueueName);
const consumerOf = ({ FunctionName }) =>
  plant.resources.find(({ ref }) => ref === FunctionName).properties;

/** The metrics in the alarms' expressions, each with its namespace and dimensions. */
const watched = (stack) =>
  stack
    .all('CloudWatch::Alarm')
    .flatMap(({ Metrics = [] }) => Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []))
    .map(({ Namespace, MetricName, Dimensions }) =>
      [Namespace, MetricName, ...Dimensions.map((d) => `${d.Name}=${d.Value}`)].join(' '),
    );

describe('the default stack', () => {
  test('keeps its tables encrypted, recoverable and past its own deletion', () => {
    const tables = Object.values(plant.template.Resources).filter(
      ({ Type }) => Type === 'AWS::DynamoDB::Table',
    );
    expect(tables).toHaveLength(4);
    for (const table of tables) {
      expect(table).toMatchObject({
        DeletionPolicy: 'RetainExceptOnCreate',
        UpdateReplacePolicy: 'Retain',
        Properties: {
          BillingMode: 'PAY_PER_REQUEST',
          SSESpecification: { SSEEnabled: true },
          PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
          TimeToLiveSpecification: { AttributeName: 'expires', Enabled: true },
        },
      });
    }
  });

  test('gives every queue a consumer that reports partial failures and has time to finish', () => {
    expect(workQueues).toHaveLength(4 * 2 + 4);
    for (const queue of workQueues) {
      const mappings = mappingsOf(queue);
      expect(mappings).toMatchObject([
        { Enabled: true, FunctionResponseTypes: ['ReportBatchItemFailures'] },
      ]);
      const [{ BatchSize, MaximumBatchingWindowInSeconds: window = 0 }] = mappings;
      const consumer = consumerOf(mappings[0]);
      expect(queue.VisibilityTimeout).toBeGreaterThanOrEqual(6 * consumer.Timeout + window);
      expect(BatchSize).toBeLessThanOrEqual(window > 0 ? 10_000 : 10);
    }
  });

  test("gives each gate a FIFO queue, whose failed batch holds up a shard for little more than the gate's time", () => {
    const shardQueues = plant.all('SQS::Queue').filter(({ FifoQueue }) => FifoQueue);
    const gates = shardQueues.map((queue) => {
      const [mapping] = mappingsOf(queue);
      expect(mapping).toMatchObject({
        BatchSize: 10,
        FunctionResponseTypes: ['ReportBatchItemFailures'],
      });
      expect(mapping).not.toHaveProperty('MaximumBatchingWindowInSeconds');
      const { Description, Timeout } = consumerOf(mapping);
      expect(Description).toBe('Weir plant: gate');
      expect(queue.VisibilityTimeout).toBeGreaterThan(Timeout);
      expect(queue.VisibilityTimeout).toBeLessThan(2 * Timeout);
      expect(queue).toMatchObject({
        DeduplicationScope: 'messageGroup',
        FifoThroughputLimit: 'perMessageGroupId',
        MessageRetentionPeriod: 14 * 86_400,
      });
      return mapping.FunctionName;
    });
    expect(new Set(gates).size).toBe(4);
  });

  test('has an alarm and a line on the dashboard for the age of every queue on the way of a reading', () => {
    const [{ DashboardBody }] = plant.all('CloudWatch::Dashboard');
    const aged = plant
      .all('CloudWatch::Alarm')
      .filter(({ MetricName }) => MetricName === 'ApproximateAgeOfOldestMessage')
      .map(({ Dimensions }) => Dimensions[0].Value);
    for (const [family, suffix = ''] of [['inbox'], ['shards', '.fifo'], ['store']]) {
      expect(aged).toContain(`weir-plant-${family}-north${suffix}`);
      expect(DashboardBody).toContain(` weir-plant-${family}'`);
    }
  });

  test('keeps dead letters longer than any queue keeps a message', () => {
    const [dead] = plant.all('SQS::Queue').filter((queue) => !queue.RedrivePolicy);
    for (const { RedrivePolicy, MessageRetentionPeriod } of workQueues) {
      expect(nameIn(RedrivePolicy.deadLetterTargetArn)).toBe(dead.QueueName);
      expect(RedrivePolicy.maxReceiveCount).toBeGreaterThanOrEqual(5);
      expect(MessageRetentionPeriod).toBeLessThan(dead.MessageRetentionPeriod);
    }
  });

  test('reserves no concurrency, so it deploys to an account whose quota is 10', () => {
    for (const properties of plant.all('Lambda::Function')) {
      expect(properties).not.toHaveProperty('ReservedConcurrentExecutions');
      expect(properties).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'] });
    }
  });

  test('has rules that wrap the payload, and fall back on the dead-letter queue', () => {
    const rules = plant.all('IoT::TopicRule');
    expect(rules).toHaveLength(4 + 2);
    for (const { TopicRulePayload: rule } of rules) {
      expect(rule.AwsIotSqlVersion).toBe('2016-03-23');
      expect(rule.Sql).toContain("encode(*, 'base64') AS payload");
      const aliases = rule.Sql.match(/(?<= AS )\w+/g).join(' ');
      expect(aliases).toMatch(/^v kind (partitionName )?id topic receivedAt payload$/);
      expect(nameIn(rule.ErrorAction.Sqs.QueueUrl)).toBe('weir-plant-dead-letters');
    }
  });

  test('ships the logic and the resolved configuration in its layer', () => {
    const [{ Content }] = plant.all('Lambda::LayerVersion');
    const file = join(plant.assetPath(Content.S3Key), 'nodejs/node_modules/weir-layer/config.json');
    const stored = JSON.parse(readFileSync(file, 'utf8'));
    expect(configFormat.read(configFormat.version, stored)).toEqual(parseConfig(PLANT).weir);
  });

  test('gives Athena what it needs to find a Delta Lake table', () => {
    const [{ TableInput }] = plant.all('Glue::Table');
    const path = `s3://${plant.outputs.WeirLakeBucket}/plant/delta/readings`;
    expect(TableInput).toMatchObject({
      TableType: 'EXTERNAL_TABLE',
      Parameters: { 'spark.sql.sources.provider': 'delta' },
      StorageDescriptor: { Location: path, SerdeInfo: { Parameters: { path } } },
    });
  });

  test('describes itself in its outputs', () => {
    const { config, resources } = readOutputs(
      Object.entries(plant.outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue })),
    );
    expect(config).toEqual(parseConfig(PLANT).weir);
    expect(resources.queueUrlPrefix).toBe(`http://queues.test/${ACCOUNT}/`);
  });

  test('sends every alarm to one topic, and points it at a section of the runbook', () => {
    const [topic] = plant.ofType('AWS::SNS::Topic');
    const runbook = readFileSync('docs/operations.md', 'utf8').toLowerCase().split('\n');
    const sections = new Set();
    for (const { AlarmActions, AlarmDescription } of plant.all('CloudWatch::Alarm')) {
      const [, anchor] = /docs\/operations\.md#([\w-]+)/.exec(AlarmDescription);
      expect(AlarmActions).toEqual([topic.ref]);
      expect(runbook).toContain(`### ${anchor.replaceAll('-', ' ')}`);
      sections.add(anchor);
    }
    expect([...sections].sort().join(' ')).toBe(
      'dead-letters devices-refused dropped-publications function-failures lake-behind queue-age reject-rate retries rule-failures stale-snapshot',
    );
    expect(plant.all('SNS::TopicPolicy')[0].PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({
        Effect: 'Allow',
        Principal: { Service: 'cloudwatch.amazonaws.com' },
      }),
    );
  });

  test('names its IoT policies in its outputs', () => {
    const names = plant.all('IoT::Policy').map(({ PolicyName }) => PolicyName);
    expect(plant.outputs.WeirPolicies1.split(' ').sort()).toEqual(names.sort());
  });

  test('alarms on what each rule fails to read or to queue', () => {
    for (const { RuleName } of plant.all('IoT::TopicRule')) {
      expect(watched(plant)).toEqual(
        expect.arrayContaining([
          `AWS/IoT ParseError RuleName=${RuleName}`,
          `AWS/IoT Failure ActionType=SQS RuleName=${RuleName}`,
          `AWS/IoT ErrorActionFailure ActionType=SQS RuleName=${RuleName}`,
        ]),
      );
    }
  });

  test.each([
    'PublishIn.Throttle',
    'PublishRetained.Throttle',
    'RuleMessageThrottled',
    'RuleExecutionThrottled',
    'RuleNotFound',
  ])('alarms on a single %s, whatever the rule or the protocol', (metric) => {
    const query = { Expression: `SELECT SUM("${metric}") FROM "AWS/IoT"`, Period: 300 };
    expect(plant.all('CloudWatch::Alarm')).toContainEqual(
      expect.objectContaining({
        Metrics: [expect.objectContaining(query)],
        Threshold: 0,
        DatapointsToAlarm: 1,
      }),
    );
  });

  test('has no alarm that fills in a late value', () => {
    expect(JSON.stringify(plant.all('CloudWatch::Alarm'))).not.toContain('FILL');
  });

  test('alarms on refused devices over an hour, whatever the count of readings', () => {
    const alarm = plant
      .all('CloudWatch::Alarm')
      .find(({ AlarmDescription }) => AlarmDescription.includes('#devices-refused'));
    expect(alarm.Threshold).toBe(50);
    expect(alarm.Metrics.flatMap(({ MetricStat }) => MetricStat ?? [])).toMatchObject([
      { Metric: { MetricName: 'Devices' }, Period: 3600 },
      { Metric: { MetricName: 'DevicesRefused' }, Period: 3600 },
    ]);
  });

  test('alarms when the exchange falls silent, and not for the time before the stack existed', () => {
    expect(plant.all('CloudWatch::Alarm')).toContainEqual(
      expect.objectContaining({
        Metrics: expect.arrayContaining([
          expect.objectContaining({ Expression: 'exchanges + 0 * queued' }),
        ]),
        ComparisonOperator: 'LessThanThreshold',
        TreatMissingData: 'notBreaching',
      }),
    );
  });
});

describe('a stack whose store gathers', () => {
  const stack = deploy({ partitions: ['north'], lake: { gather: true } });

  test('stages for one of its five minutes, and seals every four', () => {
    const mappings = stack.all('Lambda::EventSourceMapping');
    const store = mappings.find(({ EventSourceArn }) => EventSourceArn.endsWith('-store-north'));
    expect(store.MaximumBatchingWindowInSeconds).toBe(60);
    const rates = stack.all('Events::Rule').map(({ ScheduleExpression }) => ScheduleExpression);
    expect(rates.sort()).toEqual(['rate(1 minute)', 'rate(4 minutes)']);
  });

  test("alarms on every running function's errors and throttles", () => {
    const expected = stack
      .ofType('AWS::Lambda::Function')
      .filter(({ properties }) => !properties.Description.endsWith('evacuate'))
      .flatMap(({ ref }) =>
        ['Errors', 'Throttles'].map((m) => `AWS/Lambda ${m} FunctionName=${ref}`),
      );
    expect(expected).toHaveLength(2 * 8);
    expect(watched(stack)).toEqual(expect.arrayContaining(expected));
  });

  test('leaves nothing behind if its first deployment fails, and its data otherwise', () => {
    const kept = Object.values(stack.template.Resources)
      .filter(({ DeletionPolicy = 'Delete' }) => DeletionPolicy !== 'Delete')
      .map((r) => `${r.Type} ${r.DeletionPolicy} ${r.UpdateReplacePolicy}`);
    expect([...new Set(kept)]).toEqual([
      'AWS::DynamoDB::Table RetainExceptOnCreate Retain',
      'AWS::S3::Bucket RetainExceptOnCreate Retain',
    ]);
  });
});

describe('settings', () => {
  test('tune the mappings, the schedule and the alarms', () => {
    const { all } = deploy({
      deployment: {
        batchWindowSeconds: 0,
        maxConcurrency: 3,
        exchangeMinutes: 5,
        alarmEmail: 'ops@example.com',
      },
    });
    for (const mapping of all('Lambda::EventSourceMapping')) {
      const BatchSize = mapping.EventSourceArn.endsWith('-overflow') ? 1 : 10;
      expect(mapping).toMatchObject({ BatchSize, ScalingConfig: { MaximumConcurrency: 3 } });
    }
    expect(all('Events::Rule')).toMatchObject(
      range(2).map(() => ({ ScheduleExpression: 'rate(5 minutes)' })),
    );
    expect(all('SNS::Subscription')).toMatchObject([{ Endpoint: 'ops@example.com' }]);
  });

  test('the LocalStack example has no IoT Core, layer, alarms, dashboard, Glue or Athena', () => {
    const { lake, deployment } = JSON.parse(
      readFileSync('examples/localstack.config.json', 'utf8'),
    );
    const stack = deploy({ lake, deployment });
    expect(
      stack.resources.filter(({ type }) => /IoT|Layer|CloudWatch|Glue|Athena/.test(type)),
    ).toEqual([]);
    for (const { Code, Handler } of stack.all('Lambda::Function')) {
      for (const file of [
        Handler.replace('.handler', '.mjs'),
        'node_modules/weir-layer/config.json',
      ]) {
        expect(existsSync(join(stack.assetPath(Code.S3Key), file))).toBe(true);
      }
    }
  });

  test('partition names with spaces, hyphens or accents get legal, distinct resources', () => {
    const partitions = ['floor-1', 'floor_1', 'floor 1', 'floor1', 'Floor1', 'étage.1', '一階'];
    const { all } = deploy({ partitions });
    const rules = all('IoT::TopicRule').map(({ RuleName }) => RuleName);
    const queues = all('SQS::Queue').map(({ QueueName }) => QueueName);
    expect(new Set(rules.filter((name) => /^\w{1,128}$/.test(name))).size).toBe(7 + 2);
    expect(new Set(queues.filter((name) => /^[\w-]{1,75}(\.fifo)?$/.test(name))).size).toBe(
      7 * 3 + 6,
    );
  });

  test("a fleet's own topic feeds the same inbox as Weir's, under a name that never changes", () => {
    const rules = deploy({ partitions: [{ name: 'north', topic: 'tele/+/SENSOR' }] })
      .all('IoT::TopicRule')
      .map(({ RuleName, TopicRulePayload: { Sql, Actions } }) =>
        [RuleName, Sql.split(' FROM ')[1], nameIn(Actions[0].Sqs.QueueUrl)].join(' '),
      );
    expect(rules.sort()).toEqual([
      "weir_plant_facts 'weir/plant/facts/+' weir-plant-facts",
      "weir_plant_fleet_north 'tele/+/SENSOR' weir-plant-inbox-north",
      "weir_plant_readings_north 'weir/plant/readings/north/+' weir-plant-inbox-north",
      "weir_plant_subscribe 'weir/plant/subscribe/+' weir-plant-subscribe",
    ]);
  });
});

describe('mistakes at synth', () => {
  const outdir = scratchFolder();
  const newStack = (region?) => new Stack(new App({ outdir }), 'Mine', { env: { region } });
  const problems = (changes, stack = newStack()) => {
    try {
      new Weir(stack, `Weir${stack.node.children.length}`, { ...PLANT, ...changes });
      return [];
    } catch (error) {
      if (error.name === 'ConfigError') return error.problems;
      throw error;
    }
  };
  const fleets = (...topics) => ({
    partitions: topics.map((topic, index) => ({ name: `p${index}`, topic })),
  });

  test('are listed together, by field', () => {
    expect(problems({ name: '1st', deployment: { layers: false } })).toEqual([
      expect.stringMatching(/^name:/),
      expect.stringMatching(/^deployment\.layers:/),
    ]);
  });

  test.each([
    [['tele/+/SENSOR', 'tele/kitchen/+']],
    [['tele/#', 'tele']],
    [['#']],
    [['weir/plant/summaries/x/y']],
    [['+/+/readings/p0/+']],
  ])('include topics that two rules would take, or that would loop: %j', (topics) => {
    expect(problems(fleets(...topics))).toEqual([expect.stringMatching(/\.topic: overlaps/)]);
  });

  test("include one partition's topics that overlap, and a name in part of a level", () => {
    expect(problems(fleets(['a/{device}', 'a/#']))).toEqual([
      expect.stringMatching(/overlaps a\/\+/),
    ]);
    expect(problems(fleets('a/plug-{device}'))).toEqual([expect.stringMatching(/a whole level/)]);
  });

  test('do not include topics that only look alike', () => {
    expect(problems(fleets('tele/+', 'tele/+/SENSOR', '+/things/+/x', '$aws/things/+/x'))).toEqual(
      [],
    );
  });

  test('include a value that only the deployment knows', () => {
    const variables = { heat: { unit: Token.asString({ Ref: 'Unit' }) } };
    expect(problems({ variables })).toEqual([expect.stringMatching(/^variables: must be known/)]);
  });

  test('include more resources than CloudFormation deploys at once', () => {
    const topics = (p) => range(LIMITS.topicsPerPartition).map((t) => `${p}/${t}/#`);
    expect(problems(fleets(...range(LIMITS.partitions).map(topics)))).toEqual([
      expect.stringMatching(/^partitions: .* CloudFormation deploys 2500 at most/),
    ]);
  });

  describe('include what Weir cannot reach in another region:', () => {
    const deployment = { iotEndpoint: 'a1b2-ats.iot.eu-west-1.amazonaws.com' };
    const problem = "deployment.iotEndpoint: is in eu-west-1, and must be in the stack's region";

    test('an IoT endpoint', () => {
      expect(problems({ deployment }, newStack('eu-west-1'))).toEqual([]);
      expect(problems({ deployment }, newStack('us-east-1'))).toEqual([`${problem}, us-east-1`]);
    });

    test('the same, left to CloudFormation where the region is not known yet', () => {
      const { template } = deploy({ partitions: ['north'], deployment });
      expect(Object.values(template.Rules)).toContainEqual({
        Assertions: [
          {
            Assert: { 'Fn::Equals': [{ Ref: 'AWS::Region' }, 'eu-west-1'] },
            AssertDescription: problem,
          },
        ],
      });
    });

    test("an attachment's dead-letter queue", () => {
      const stack = newStack('us-east-1');
      const arn = `arn:aws:sqs:eu-west-1:${ACCOUNT}:far`;
      const deadLetterQueue = Queue.fromQueueArn(stack, 'Far', arn);
      const weir = new Weir(stack, 'Weir', PLANT);
      expect(() => weir.attachQueue(new Queue(stack, 'Near'), { deadLetterQueue })).toThrow(
        'deadLetterQueue: is in eu-west-1',
      );
    });
  });

  test('include a second Weir in one stack', () => {
    const stack = newStack();
    expect(problems({}, stack)).toEqual([]);
    expect(problems({ name: 'other' }, stack)).toEqual([
      expect.stringMatching(/has a Weir already/),
    ]);
  });
});

describe('the outlet', () => {
  const outletOf = (stack) =>
    stack.all('Lambda::Function').flatMap((f) => f.Environment?.Variables.WEIR_OUTLET_TOPIC ?? []);

  test('does not exist until something is attached', () => {
    expect(outletOf(plant)).toEqual([]);
  });

  test('is one topic, from which each attachment picks its partitions', () => {
    const stack = deploy({}, (scope) => {
      scope.weir.attachQueue(new Queue(scope, 'Queue'), { partitions: ['north'] });
      scope.weir.attachFunction(
        new LambdaFunction(scope, 'Handler', {
          runtime: Runtime.NODEJS_22_X,
          handler: 'index.handler',
          code: Code.fromInline('exports.handler = async () => {};'),
        }),
      );
    });
    const [TopicArn] = outletOf(stack);
    expect(stack.all('SNS::Subscription')).toEqual([
      expect.objectContaining({
        TopicArn,
        Protocol: 'sqs',
        RawMessageDelivery: true,
        FilterPolicy: { partition: ['north'] },
      }),
      { TopicArn, Protocol: 'lambda', Endpoint: expect.any(String) },
    ]);
  });

  test.each([[['nort']], [[]]])(
    'refuses the partitions %j, which nothing matches',
    (partitions) => {
      const attach = (scope) => scope.weir.attachQueue(new Queue(scope, 'Queue'), { partitions });
      expect(() => deploy({}, attach)).toThrow(/The attachment has.*partitions: /s);
    },
  );
});

describe('the IoT policies', () => {
  const stack = deploy({
    partitions: [
      { name: 'north', topic: 'tele/+/SENSOR' },
      { name: 'south', topic: 'site/+/+/#' },
    ],
  });
  // The simulator knows IAM's variables and not IoT Core's, so the thing's are filled in here.
  const documentOf = (name) => {
    const { PolicyDocument } = stack.all('IoT::Policy').find((p) => p.PolicyName === name);
    const text = JSON.stringify(PolicyDocument);
    return JSON.parse(text.replaceAll('${iot:Connection.Thing.ThingName}', 'me'), (key, value) =>
      key === 'Condition' ? undefined : value,
    );
  };

  test.each([
    ['device_north', 'Connect', 'client/NAME'],
    ['device_north', 'Publish', 'topic/weir/plant/readings/north/NAME'],
    ['device_north', 'Publish', 'topic/tele/NAME/SENSOR'],
    ['device_north', 'Publish', 'topic/$aws/rules/weir_plant_fleet_north/tele/NAME/SENSOR'],
    ['publisher', 'Publish', 'topic/weir/plant/facts/NAME'],
    ['subscriber', 'Publish', 'topic/weir/plant/subscribe/NAME'],
    ['subscriber', 'Subscribe', 'topicfilter/weir/plant/summaries/NAME/#'],
    ['subscriber', 'Receive', 'topic/weir/plant/summaries/NAME/boiler'],
  ])('%s may %s on %s under its own name only', async (policy, action, resource) => {
    const may = (name) => thingMay(policy, action, resource.replace('NAME', name));
    expect([await may('me'), await may('me2'), await may('+')]).toEqual([true, false, false]);
  });

  test.each([
    ['device_north', 'Publish', 'topic/weir/plant/readings/south/me'],
    ['device_north', 'Publish', 'topic/weir/plant/facts/me'],
    ['device_south', 'Publish', 'topic/site/a/other/me'],
    ['subscriber', 'Publish', 'topic/weir/plant/summaries/me/boiler'],
  ])('%s may not %s on %s', async (policy, action, resource) => {
    expect(await thingMay(policy, action, resource)).toBe(false);
  });

  function thingMay(policy, action, resource) {
    return allows([documentOf(`weir_plant_${policy}`)], {
      role: `arn:aws:iam::${ACCOUNT}:role/thing`,
      action: `iot:${action}`,
      resource: `arn:aws:iot:${REGION}:${ACCOUNT}:${resource}`,
    });
  }
});
