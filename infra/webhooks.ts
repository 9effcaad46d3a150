import { Stack } from 'aws-cdk-lib';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { secretName } from '../lib/config/webhooks.js';
import { queues } from '../lib/names.js';
import { addFunction } from './function.js';
import { grant } from './permissions.js';
import { WorkQueue } from './queue.js';
import type { Shared } from './shared.js';

/** Services limit how fast a webhook may be called. This is the least that Lambda allows. */
const CONCURRENCY = 2;

/** @returns The one function that can read the webhooks' secrets, if there are any webhooks. */
export function addWebhooks(scope: Construct, shared: Shared): LambdaFunction | undefined {
  const { name, webhooks = {} } = shared.config;
  const references = Object.values(webhooks).flatMap((own) => [own.url, 'key' in own && own.key]);
  if (references.length === 0) return undefined;

  const queue = new WorkQueue(scope, 'WebhookQueue', shared, queues.shared(name, 'webhooks'), 0);
  const sender = addFunction(scope, shared, 'webhooks');
  for (const reference of new Set(references)) if (reference) grantSecret(sender, reference);
  queue.feed(sender, { maxConcurrency: CONCURRENCY });
  return sender;
}

function grantSecret(reader: LambdaFunction, reference: string): void {
  const { service, id } = secretName(reference);
  const isParameter = service === 'ssm';
  // Secrets Manager ends an ARN with six characters of its own.
  const resource = isParameter ? `parameter/${id.replace(/^\//, '')}` : `secret:${id}-??????`;
  const arn = id.startsWith('arn:') ? id : Stack.of(reader).formatArn({ service, resource });
  grant(reader, service, [isParameter ? 'GetParameter' : 'GetSecretValue'], arn);
}
