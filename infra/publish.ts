import { Stack } from 'aws-cdk-lib';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { WeirConfig } from '../lib/config/config.js';
import { grantPattern } from './grants.js';

/** Lets a function publish on the MQTT topics that match `pattern`, and find the endpoint to do so. */
export function grantPublish(
  { role }: LambdaFunction,
  { deployment }: WeirConfig,
  pattern: string,
  reason: string,
): void {
  if (!deployment.iotRules || !role) return;
  const arn = Stack.of(role).formatArn({
    service: 'iot',
    resource: 'topic',
    resourceName: pattern,
  });
  grantPattern(role, ['iot:Publish'], arn, reason);
  if (deployment.iotEndpoint !== undefined) return;
  grantPattern(role, ['iot:DescribeEndpoint'], '*', 'The action takes no resource.');
}
