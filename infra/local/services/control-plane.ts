/** The calls that describe the stack, its rules, mappings and schedules. They are answered from the template. */
import { iso } from '../../../lib/time.js';
import { ACCOUNT, lowerFirst, nameIn, refusal, REGION, xml } from '../calls.js';
import type { Call, Reply, Xml } from '../calls.js';
import type { Deployment } from '../template/deployment.js';

/** Gives nothing if the template has no such resource. */
type Answer = (deployment: Deployment, input: Record<string, string>) => object | undefined;

const ANSWERS: Record<string, Answer | undefined> = {
  'cloudformation:DescribeStacks'({ stackName, outputs, createdAt }, { StackName = stackName }) {
    const stack = {
      StackName,
      StackId: `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${StackName}/local`,
      StackStatus: 'CREATE_COMPLETE',
      CreationTime: iso(createdAt),
      Outputs: Object.entries(outputs).map(([OutputKey, OutputValue]) => ({
        OutputKey,
        OutputValue,
      })),
    };
    return StackName === stackName ? { Stacks: [stack] } : undefined;
  },
  'cloudformation:ListStackResources'({ resources, templates }, { StackName }) {
    const StackResourceSummaries = resources
      .filter(({ id }) => id === `${StackName}/${nameIn(id)}`)
      .map(({ id, ref, type }) => ({
        LogicalResourceId: nameIn(id),
        PhysicalResourceId: ref,
        ResourceType: type,
        ResourceStatus: 'CREATE_COMPLETE',
      }));
    return templates.get(StackName) && { StackResourceSummaries };
  },
  'cloudformation:GetTemplate': ({ templates }, { StackName }) =>
    templates.get(StackName) && { TemplateBody: JSON.stringify(templates.get(StackName)) },
  'iot:ListTopicRules': (deployment) => ({
    rules: deployment.ofType('AWS::IoT::TopicRule').map(({ ref }) => ({ ruleName: ref })),
  }),
  'iot:GetTopicRule'(deployment, { ruleName }) {
    const rule = deployment.find('AWS::IoT::TopicRule', ruleName)?.TopicRulePayload;
    return rule ? { rule: inCamelCase({ ruleName, ...rule }) } : undefined;
  },
  'lambda:GetEventSourceMapping'(deployment, { UUID }) {
    const mapping = deployment.find('AWS::Lambda::EventSourceMapping', UUID);
    return mapping && { ...mapping, UUID, State: 'Enabled' };
  },
  'events:DescribeRule': (deployment, { Name }) => deployment.find('AWS::Events::Rule', Name),
  'events:ListTargetsByRule': (deployment, { Rule }) => deployment.find('AWS::Events::Rule', Rule),
};

/** It refuses CloudWatch's calls: no alarm is evaluated here, so any state would be made up. */
export function controlPlane(deployment: Deployment, { service, action, input }: Call): Reply {
  const answer = ANSWERS[`${service}:${action}`];
  if (!answer) return refusal(service, 'InvalidAction', 'The local stack does not emulate it.');
  const fields = input as Record<string, string>;
  const body = answer(deployment, fields);
  if (service === 'cloudformation') {
    return body
      ? { status: 200, body: xml({ [`${action}Response`]: { [`${action}Result`]: body as Xml } }) }
      : refusal(service, 'ValidationError', `Stack with id ${fields.StackName} does not exist`);
  }
  if (body) return { status: 200, body };
  return refusal(service, 'ResourceNotFoundException', 'The template has no such resource.', 404);
}

/** IoT Core's API has CloudFormation's names, with a small first letter. */
function inCamelCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inCamelCase);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, own]) => [lowerFirst(key), inCamelCase(own)]),
  );
}
