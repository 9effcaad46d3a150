import { ACCOUNT, refusal, REGION, xml, type Call, type Reply } from '../calls.js';
import type { Deployment } from '../template/deployment.js';

/** Answers DescribeStacks, by which the operator commands find a stack's resources. */
export function describeStacks({ stackName, outputs }: Deployment, { action, input }: Call): Reply {
  if (action !== 'DescribeStacks') {
    return refusal('cloudformation', 'InvalidAction', `${action} is not emulated`);
  }
  const { StackName = stackName } = input as { StackName?: string };
  if (StackName !== stackName) {
    return refusal(
      'cloudformation',
      'ValidationError',
      `Stack with id ${StackName} does not exist`,
    );
  }
  const stack = {
    StackName,
    StackId: `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${StackName}/local`,
    StackStatus: 'CREATE_COMPLETE',
    Outputs: Object.entries(outputs).map(([OutputKey, OutputValue]) => ({
      OutputKey,
      OutputValue,
    })),
  };
  return {
    status: 200,
    body: xml({ DescribeStacksResponse: { DescribeStacksResult: { Stacks: [stack] } } }),
  };
}
