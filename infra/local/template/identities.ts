import { shortHash } from '../../../lib/hash.js';
import { ACCOUNT, queueUrl, REGION } from '../calls.js';

/** What `Ref` and `Fn::GetAtt` give for a resource. */
export interface Identity {
  readonly ref: string;
  readonly attributes: Readonly<Record<string, unknown>>;
}

/** What comes before the name in the ARN of each kind of resource. */
const ARN_PATHS: Partial<Record<string, string>> = {
  Table: 'table/',
  Function: 'function:',
};

/** A generated name depends only on `id`, so a table is found again on the next run. */
export function identify(
  { id, type, properties }: { id: string; type: string; properties: Record<string, unknown> },
  endpoint: string,
): Identity {
  const [, service, kind] = type.split('::');
  const chosen = (properties[`${kind}Name`] ?? properties.RuleName) as string | undefined;
  const name = chosen ?? `${id.replace(/.*\//, '').slice(0, 48)}_${shortHash(id)}`;
  const Arn = `arn:aws:${service.toLowerCase()}:${REGION}:${ACCOUNT}:${ARN_PATHS[kind] ?? ''}${name}`;

  switch (kind) {
    case 'Queue':
      return { ref: queueUrl(endpoint, name), attributes: { Arn, QueueName: name } };
    case 'Topic':
      return { ref: Arn, attributes: { TopicName: name } };
    case 'Bucket': {
      const bucket = chosen ?? `weir-${shortHash(id)}`;
      return { ref: bucket, attributes: { Arn: `arn:aws:s3:::${bucket}` } };
    }
    case 'Role':
      return { ref: name, attributes: { Arn: `arn:aws:iam::${ACCOUNT}:role/${name}` } };
    default:
      return { ref: name, attributes: { Arn } };
  }
}
