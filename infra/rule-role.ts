import { Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { grantPartitionQueues, grantQueue, SEND } from './grants.js';

/** The role of every rule. It cannot reach a store queue, so no device can skip the gate. */
export function ruleRole(scope: Construct, name: string, deadLetters: IQueue): Role {
  const role = new Role(scope, 'RuleRole', {
    assumedBy: new ServicePrincipal('iot.amazonaws.com', {
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
    }),
  });
  grantPartitionQueues(role, name, 'inbox', SEND);
  grantQueue(role, deadLetters, SEND);
  return role;
}
