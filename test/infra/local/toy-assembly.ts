import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Does what each message's payload says, so that a test can drive the host through every ending. */
const HANDLER = `
import { greeting } from 'toy-layer';
export async function handler({ Records = [] }, context) {
  const batchItemFailures = [];
  for (const { messageId, body, attributes } of Records) {
    const order = atob(JSON.parse(body).payload);
    const first = attributes.ApproximateReceiveCount === '1';
    if (order === 'fail' || (order === 'fail once' && first)) batchItemFailures.push({ itemIdentifier: messageId });
    if (order === 'blame a stranger' && first) batchItemFailures.push({ itemIdentifier: 'stranger' });
    if (order === 'throw' && first) throw new Error('thrown');
    if (order === 'exit' && first) process.exit(3);
    if (order === 'hang' && first) await new Promise(() => {});
    if (order === 'introduce') {
      const { COLOUR, HOME } = process.env;
      console.log(JSON.stringify({ greeting, COLOUR, HOME, left: context.getRemainingTimeInMillis() }));
      console.log(JSON.stringify({ _aws: { CloudWatchMetrics: [{ Metrics: [{ Name: 'Seen' }] }] }, Seen: [2, 3] }));
    }
  }
  return { batchItemFailures };
}`;

const SQL = `SELECT 7 AS n, 'a, b' AS text, topic() AS topic, encode(*, 'base64') AS payload FROM 'toy/+'`;

const arn = (id: string) => ({ 'Fn::GetAtt': [id, 'Arn'] });
const sendTo = (queue: string) => ({ Sqs: { QueueUrl: { Ref: queue }, RoleArn: 'rule-role' } });

function nested(queueName: string) {
  return {
    Parameters: { Dead: {}, DeadArn: {}, Target: {} },
    Resources: {
      Rule: {
        Type: 'AWS::IoT::TopicRule',
        Properties: {
          RuleName: 'toy',
          TopicRulePayload: { Sql: SQL, Actions: [sendTo('Work')], ErrorAction: sendTo('Dead') },
        },
      },
      Work: {
        Type: 'AWS::SQS::Queue',
        Properties: {
          QueueName: queueName,
          RedrivePolicy: { deadLetterTargetArn: { Ref: 'DeadArn' }, maxReceiveCount: 3 },
        },
      },
      Mapping: {
        Type: 'AWS::Lambda::EventSourceMapping',
        Properties: {
          EventSourceArn: arn('Work'),
          FunctionName: { Ref: 'Target' },
          BatchSize: 25,
          MaximumBatchingWindowInSeconds: 5,
          FunctionResponseTypes: ['ReportBatchItemFailures'],
        },
      },
    },
    Outputs: { Queue: { Value: { Ref: 'Work' } } },
  };
}

const PARENT = {
  Resources: {
    Nested: {
      Type: 'AWS::CloudFormation::Stack',
      Properties: {
        TemplateURL: { 'Fn::Sub': 'https://s3.${AWS::URLSuffix}/bucket/nested.json' },
        Parameters: { Dead: { Ref: 'Dead' }, DeadArn: arn('Dead'), Target: { Ref: 'Function' } },
      },
    },
    Dead: { Type: 'AWS::SQS::Queue', Properties: { QueueName: 'dead' } },
    Layer: { Type: 'AWS::Lambda::LayerVersion', Properties: { Content: { S3Key: 'layer.zip' } } },
    Function: {
      Type: 'AWS::Lambda::Function',
      Properties: {
        Code: { S3Key: 'code.zip' },
        Handler: 'index.handler',
        Layers: [{ Ref: 'Layer' }],
        Environment: { Variables: { COLOUR: 'green' } },
        Timeout: 2,
      },
    },
    Table: {
      Type: 'AWS::DynamoDB::Table',
      Properties: {
        TableName: 'toys',
        BillingMode: 'PAY_PER_REQUEST',
        KeySchema: [{ AttributeName: 'pk', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'pk', AttributeType: 'S' }],
      },
    },
  },
  Outputs: {
    Queue: { Value: { 'Fn::GetAtt': ['Nested', 'Outputs.Queue'] } },
    Markup: { Value: '<a href="x">&amp;</a>' },
  },
};

/** A cloud assembly with one of everything that the local stack runs, and nothing of Weir. */
export function toyAssembly(directory: string, queueName = 'work') {
  const assets = ['nested', 'code', 'layer'].map((id) => [id, { source: { path: id } }]);
  const files = {
    'toy.assets.json': { files: Object.fromEntries(assets) },
    'toy.template.json': PARENT,
    nested: nested(queueName),
    'code/index.mjs': HANDLER,
    'layer/nodejs/node_modules/toy-layer/index.js': 'exports.greeting = "hello";',
  };
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  }
  return { directory, stackName: 'toy' };
}
