import { Duration, Validations } from 'aws-cdk-lib';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { Role, ServicePrincipal, type IRole } from 'aws-cdk-lib/aws-iam';
import {
  Code,
  Function as LambdaFunction,
  type FunctionProps,
  type IFunction,
} from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { RESOURCE_VARIABLES, type ExchangeEvent, type Resources } from '../lib/aws/environment.js';
import { ARCHITECTURE, RUNTIME, type HandlerName } from './bundles.js';
import { grantAccess } from './permissions.js';
import type { Shared } from './shared.js';

/** Of every function that reads a queue. The queues' visibility timeout follows from it. */
export const CONSUMER_TIMEOUT = Duration.seconds(30);

/** One of Weir's handlers, with its role and its alarm. It reserves no concurrency, which a new account would refuse. */
export function addFunction(
  scope: Construct,
  shared: Shared,
  handler: HandlerName,
  own: Pick<FunctionProps, 'role' | 'timeout' | 'memorySize'> = {},
): LambdaFunction {
  const { config, bundles, resources } = shared;
  const description = `Weir ${config.name}: ${handler}`;
  const variables = Object.entries(RESOURCE_VARIABLES).map(
    ([resource, variable]) => [variable, resources[resource as keyof Resources]] as const,
  );
  const added = new LambdaFunction(scope, idOf(handler), {
    description,
    runtime: RUNTIME,
    architecture: ARCHITECTURE,
    code: Code.fromAsset(bundles.codeFolder),
    handler: `${handler}.handler`,
    layers: bundles.layers,
    memorySize: own.memorySize ?? config.deployment.memoryMb,
    timeout: own.timeout ?? CONSUMER_TIMEOUT,
    role: own.role ?? addRole(scope, shared, handler),
    logGroup: shared.logGroup,
    environment: Object.fromEntries(variables),
  });
  // That one reports its failures to CloudFormation.
  if (handler !== 'evacuate') shared.alarms.watchFunction(added, description);
  Validations.of(added).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'The runtime is pinned to the version of Node that the bundles are tested on.',
  });
  return added;
}

export function addRole(scope: Construct, shared: Shared, handler: HandlerName): IRole {
  const assumedBy = new ServicePrincipal('lambda.amazonaws.com');
  const role = new Role(scope, `${idOf(handler)}Role`, { assumedBy });
  // Lambda's managed policy would open every log group.
  shared.logGroup.grantWrite(role);
  grantAccess(role, handler, shared);
  return role;
}

function idOf(handler: HandlerName): string {
  return handler[0].toUpperCase() + handler.slice(1);
}

export function addSchedule(
  scope: Construct,
  id: string,
  { target, minutes, event }: { target: IFunction; minutes: number; event?: ExchangeEvent },
): void {
  new Rule(scope, id, {
    schedule: Schedule.rate(Duration.minutes(minutes)),
    targets: [new LambdaTarget(target, { event: event && RuleTargetInput.fromObject(event) })],
  });
}
