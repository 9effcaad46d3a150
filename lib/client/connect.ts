import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { clientOptions, type AwsOptions } from '../aws/client-options.js';
import { readOutputs } from '../aws/outputs.js';
import { openStack, viewOf, type Stack } from '../store/stack.js';
import { messageOf, WeirError } from '../errors.js';

export interface ConnectOptions extends AwsOptions {
  /** The CloudFormation stack that holds the Weir: `weir-<name>`, unless it is your own. */
  readonly stackName: string;
  /** The device type to see it as. Default: `readings`, or else the first. */
  readonly type?: string;
}

/** Finds a running Weir, and the configuration it was deployed with, by its stack's outputs. */
export async function connect({ stackName, type, ...aws }: ConnectOptions): Promise<Stack> {
  const client = new CloudFormationClient(clientOptions(aws));
  const { config, resources } = await client
    .send(new DescribeStacksCommand({ StackName: stackName }))
    .then(({ Stacks }) => readOutputs(Stacks?.[0]?.Outputs ?? []))
    .catch((cause: unknown) => {
      throw new WeirError(`Cannot open the stack ${stackName}: ${messageOf(cause)}`, { cause });
    })
    .finally(() => client.destroy());
  return viewOf(openStack(config, resources, aws), { type });
}
