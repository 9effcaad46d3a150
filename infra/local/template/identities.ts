import { shortHash } from '../../../lib/hash.js';
import { ACCOUNT, REGION } from '../calls.js';

/** What `Ref` and `Fn::GetAtt` give for a resource. */
export interface Identity {
  readonly ref: string;
  readonly attributes: Readonly<Record<string, unknown>>;
}

/** The property by which a template can choose each type's name. */
const NAME_PROPERTIES: Record<string, string> = {
  'AWS::DynamoDB::Table': 'TableName',
  'AWS::DynamoDB::GlobalTable': 'TableName',
  'AWS::IAM::Role': 'RoleName',
  'AWS::IoT::Policy': 'PolicyName',
  'AWS::IoT::TopicRule': 'RuleName',
  'AWS::Lambda::Function': 'FunctionName',
  'AWS::Logs::LogGroup': 'LogGroupName',
  'AWS::SNS::Topic': 'TopicName',
  'AWS::SQS::Queue': 'QueueName',
};

/** A generated name depends only on `id`, so a table is found again on the next run. */
export function identify(
  resource: { id: string; type: string; properties: Record<string, unknown> },
  endpoint: string,
): Identity {
  const { id, type, properties } = resource;
  const chosen = properties[NAME_PROPERTIES[type]] as string | undefined;
  const name = chosen ?? `${id.replace(/.*\//, '').slice(0, 48)}_${shortHash(id)}`;
  const service = type.split('::')[1].toLowerCase();
  const arn = (path: string): string => `arn:aws:${service}:${REGION}:${ACCOUNT}:${path}`;

  switch (type) {
    case 'AWS::SQS::Queue': {
      const url = queueUrl(endpoint, name);
      return { ref: url, attributes: { Arn: arn(name), QueueName: name, QueueUrl: url } };
    }
    case 'AWS::SNS::Topic':
      return { ref: arn(name), attributes: { TopicArn: arn(name), TopicName: name } };
    case 'AWS::DynamoDB::Table':
    case 'AWS::DynamoDB::GlobalTable':
      return { ref: name, attributes: { Arn: arn(`table/${name}`) } };
    case 'AWS::S3::Bucket': {
      const bucket = (properties.BucketName as string | undefined) ?? `weir-${shortHash(id)}`;
      return { ref: bucket, attributes: { Arn: `arn:aws:s3:::${bucket}` } };
    }
    case 'AWS::IAM::Role':
      return { ref: name, attributes: { Arn: `arn:aws:iam::${ACCOUNT}:role/${name}` } };
    case 'AWS::IAM::ManagedPolicy':
      return { ref: `arn:aws:iam::${ACCOUNT}:policy/${name}`, attributes: {} };
    case 'AWS::Lambda::Function':
      return { ref: name, attributes: { Arn: arn(`function:${name}`) } };
    case 'AWS::Lambda::LayerVersion':
      return { ref: arn(`layer:${name}:1`), attributes: {} };
    case 'AWS::Logs::LogGroup':
      return { ref: name, attributes: { Arn: arn(`log-group:${name}:*`) } };
    default:
      return { ref: name, attributes: { Arn: arn(name) } };
  }
}

export function queueUrl(endpoint: string, name: string): string {
  return `${endpoint}/${ACCOUNT}/${name}`;
}
