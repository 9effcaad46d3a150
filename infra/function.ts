import { Duration, Validations } from 'aws-cdk-lib';
import { Role, ServicePrincipal, type IRole } from 'aws-cdk-lib/aws-iam';
import { Code, Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { RESOURCE_VARIABLES, type Resources } from '../lib/aws/environment.js';
import { ARCHITECTURE, RUNTIME, type HandlerName } from './bundles.js';
import type { Shared } from './shared.js';

/** Of every function that reads a queue. The queues' visibility timeout follows from it. */
export const CONSUMER_TIMEOUT = Duration.seconds(30);

export interface WeirFunctionProps {
  readonly shared: Shared;
  readonly handler: HandlerName;
  /** @default a role of its own, which may only write logs */
  readonly role?: IRole;
  /** @default CONSUMER_TIMEOUT */
  readonly timeout?: Duration;
  /** @default deployment.memoryMb */
  readonly memoryMb?: number;
  /** @default true */
  readonly hasAlarm?: boolean;
}

/** One of Weir's handlers, with its alarm. It reserves no concurrency, which a new account would refuse. */
export class WeirFunction extends LambdaFunction {
  constructor(scope: Construct, id: string, props: WeirFunctionProps) {
    const { shared, handler } = props;
    const description = `Weir ${shared.config.name}: ${handler}`;
    super(scope, id, {
      description,
      runtime: RUNTIME,
      architecture: ARCHITECTURE,
      code: Code.fromAsset(shared.bundles.codeFolder),
      handler: `${handler}.handler`,
      layers: shared.bundles.layers,
      memorySize: props.memoryMb ?? shared.config.deployment.memoryMb,
      timeout: props.timeout ?? CONSUMER_TIMEOUT,
      role: props.role ?? functionRole(scope, `${id}Role`, shared),
      logGroup: shared.logGroup,
      environment: Object.fromEntries(
        Object.entries(RESOURCE_VARIABLES).map(([resource, variable]) => [
          variable,
          shared.resources[resource as keyof Resources],
        ]),
      ),
    });
    if (props.hasAlarm ?? true) shared.alarms.watchFunction(this, description);
    Validations.of(this).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'The runtime is pinned to the version of Node that the bundles are tested on.',
    });
  }
}

/** A role that may write to Weir's log group. Lambda's managed policy would open every group. */
export function functionRole(scope: Construct, id: string, { logGroup }: Shared): Role {
  const role = new Role(scope, id, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  return role;
}
