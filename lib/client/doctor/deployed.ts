/** What CloudFormation says that it deployed. The checks compare this with what the services have. */
import type { CloudFormation } from '@aws-sdk/client-cloudformation';
import pMap from 'p-map';
import { PROBES_KEY } from '../../aws/outputs.js';
import { take } from '../../collections.js';
import { parseObject } from '../../formats/encodings.js';
import type { Stack } from '../../store/stack.js';
import type { Calls } from './calls.js';
import { CannotExamine, unchecked } from './diagnosis.js';

const STACKS_AT_ONCE = 2;

/** What every check is given. */
export interface Examination {
  readonly stack: Stack;
  readonly deployed: Deployed;
  readonly calls: Calls;
}

interface Deployed {
  /** CloudFormation's, such as `UPDATE_COMPLETE`. */
  readonly status: string;
  /** When the last deployment began. */
  readonly changedAt: number;
  /** The version of probe that its functions know, or 0. */
  readonly probeVersion: number;
  /** From the stack and those nested in it. @throws CannotExamine */
  resources<Properties>(type: string): Promise<Resource<Properties>[]>;
}

interface Resource<Properties = unknown> {
  /** Its physical id, or its logical id if it has none. */
  readonly name: string;
  readonly type: string;
  /** False if it is in the template and CloudFormation has not made it. */
  readonly created: boolean;
  /** As in the template, so a value can be an intrinsic function. */
  readonly properties: Properties;
  /** The name of the resource that a `Fn::GetAtt` among those refers to. */
  readonly nameOf: (reference?: Reference) => string | undefined;
}

export type Reference = { 'Fn::GetAtt'?: string[] };

type Declarations = Record<string, { Type: string; Properties?: object; Condition?: string }>;

export async function describeDeployed(
  client: CloudFormation,
  StackName: string,
): Promise<Deployed> {
  const { Stacks: [stack] = [] } = await client.describeStacks({ StackName });
  const probes = stack.Outputs?.find(({ OutputKey }) => OutputKey === PROBES_KEY);
  let all: Promise<Resource[]> | undefined;
  return {
    status: stack.StackStatus ?? 'unknown',
    changedAt: (stack.LastUpdatedTime ?? stack.CreationTime)?.getTime() ?? 0,
    probeVersion: Number(probes?.OutputValue ?? 0),
    async resources<Properties>(type: string) {
      all ??= readResources(client, StackName);
      return (await all).filter((resource) => resource.type === type) as Resource<Properties>[];
    },
  };
}

async function readResources(client: CloudFormation, StackName: string): Promise<Resource[]> {
  const pages = await take(client.paginateListStackResources({ StackName }));
  const made = pages.flatMap((page) => page.StackResourceSummaries ?? []);
  const ids = new Map(made.map((one) => [one.LogicalResourceId, one.PhysicalResourceId]));
  const nameOf: Resource['nameOf'] = (reference) => ids.get(reference?.['Fn::GetAtt']?.[0] ?? '');

  const { TemplateBody = '' } = await client.getTemplate({ StackName });
  const declarations = parseObject(TemplateBody)?.Resources as Declarations | undefined;
  if (!declarations) {
    const advice = 'Deploy the template that CDK writes.';
    throw new CannotExamine(unchecked("The stack's template is not JSON.", advice));
  }
  const resources = Object.entries(declarations)
    .filter(([id, { Condition }]) => Condition === undefined || ids.has(id))
    .map(([id, { Type: type, Properties: properties = {} }]) => {
      const physicalId = ids.get(id);
      return { name: physicalId || id, type, created: Boolean(physicalId), properties, nameOf };
    });
  const nested = await pMap(
    resources.filter(({ type, created }) => type === 'AWS::CloudFormation::Stack' && created),
    ({ name }) => readResources(client, name),
    { concurrency: STACKS_AT_ONCE },
  );
  return [...resources, ...nested.flat()];
}
