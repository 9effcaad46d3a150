/** What CloudFormation says that it deployed. The checks compare this with what the services have. */
import {
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateListStackResources,
  type CloudFormationClient,
} from '@aws-sdk/client-cloudformation';
import pMap from 'p-map';
import { PROBES_KEY } from '../../aws/outputs.js';
import { parseObject } from '../../formats/encodings.js';
import type { Deadline } from './deadline.js';
import {
  calling,
  CannotExamine,
  ok,
  problem,
  unchecked,
  warning,
  type Remark,
} from './diagnosis.js';

const STACKS_AT_ONCE = 2;

export interface Resource<Properties = unknown> {
  /** Its physical id, or its logical id if it has none. */
  readonly name: string;
  readonly type: string;
  /** False if it is in the template and CloudFormation has not made it. */
  readonly created: boolean;
  /** As in the template, so a value can be an intrinsic function. */
  readonly properties: Properties;
  /** The name of the resource that a `Fn::GetAtt` among those refers to. */
  nameOf(reference: unknown): string | undefined;
}

export interface Deployed {
  /** CloudFormation's, such as `UPDATE_COMPLETE`. */
  readonly status: string;
  /** When the last deployment began. */
  readonly changedAt: number;
  /** The version of probe that its functions know. */
  readonly probeVersion?: number;
  /** From the stack and those nested in it. @throws CannotExamine */
  resources<Properties>(type: string): Promise<Resource<Properties>[]>;
}

type Declarations = Record<string, { Type: string; Properties?: object; Condition?: string }>;

export const NOT_CREATED = problem(
  'It is in the template, but was not created.',
  'Deploy again. Some emulators skip this kind of resource.',
);

/** The stack may be an app's own, with resources that are off on purpose. */
export const DEPLOYED_DISABLED = warning(
  'It was deployed disabled.',
  "If it is one of Weir's, enable it in your app and deploy again.",
);

export async function describeDeployed(
  client: CloudFormationClient,
  StackName: string,
  deadline: Deadline,
): Promise<Deployed> {
  const { Stacks: [stack] = [] } = await client.send(new DescribeStacksCommand({ StackName }));
  const probes = stack.Outputs?.find(({ OutputKey }) => OutputKey === PROBES_KEY);
  let all: Promise<Resource[]> | undefined;
  return {
    status: stack.StackStatus ?? 'unknown',
    changedAt: (stack.LastUpdatedTime ?? stack.CreationTime)?.getTime() ?? 0,
    probeVersion: probes && Number(probes.OutputValue),
    async resources<Properties>(type: string) {
      all ??= readResources(client, StackName, deadline);
      return (await all).filter((resource) => resource.type === type) as Resource<Properties>[];
    },
  };
}

/** Whether a service's text is the template's. GetTemplate gives `?` for each character outside ASCII. */
export function isAsDeclared(live: string | undefined, declared: string | undefined): boolean {
  return live === declared || live?.replace(/\P{ASCII}/gu, '?') === declared;
}

/** Whether every function runs the code that the outputs describe. */
export function isSettled({ status }: Deployed): boolean {
  return status.endsWith('_COMPLETE');
}

export function remarkOnStatus(deployed: Deployed): Remark {
  const detail = `Its status is ${deployed.status}.`;
  const events = "Read the stack's events in CloudFormation, mend the cause, and deploy again.";
  if (deployed.status.endsWith('_IN_PROGRESS')) {
    return warning(detail, 'Run this again when the deployment has ended.');
  }
  if (!isSettled(deployed)) return problem(detail, events);
  return deployed.status.includes('ROLLBACK') ? warning(detail, events) : ok(detail);
}

async function readResources(
  client: CloudFormationClient,
  StackName: string,
  deadline: Deadline,
): Promise<Resource[]> {
  const summaries = await deadline.list(
    'cloudformation:ListStackResources',
    paginateListStackResources({ client }, { StackName }),
    (page) => page.StackResourceSummaries,
  );
  const ids = new Map(summaries.map((own) => [own.LogicalResourceId, own.PhysicalResourceId]));
  const nameOf = (reference: unknown): string | undefined =>
    ids.get((reference as { 'Fn::GetAtt'?: string[] } | undefined)?.['Fn::GetAtt']?.[0] ?? '');

  const resources = Object.entries(await readDeclarations(client, StackName))
    .filter(([id, { Condition }]) => Condition === undefined || ids.has(id))
    .map(([id, { Type: type, Properties: properties = {} }]) => {
      const physicalId = ids.get(id);
      return { name: physicalId || id, type, created: Boolean(physicalId), properties, nameOf };
    });
  const nested = await pMap(
    resources.filter(({ type, created }) => type === 'AWS::CloudFormation::Stack' && created),
    ({ name }) => readResources(client, name, deadline),
    { concurrency: STACKS_AT_ONCE },
  );
  return [...resources, ...nested.flat()];
}

async function readDeclarations(
  client: CloudFormationClient,
  StackName: string,
): Promise<Declarations> {
  const { TemplateBody = '' } = await calling(
    'cloudformation:GetTemplate',
    client.send(new GetTemplateCommand({ StackName })),
  );
  const declarations = parseObject(TemplateBody)?.Resources;
  if (declarations) return declarations as Declarations;
  throw new CannotExamine(
    unchecked("The stack's template is not JSON.", 'Deploy the template that CDK writes.'),
  );
}
