/** How a command finds and opens its stack. */
import { readAddress, type LocalAddress } from '../infra/local/address.js';
import type { ConnectOptions, Stack } from '../lib/client/index.js';
import { WeirError } from '../lib/errors.js';
import { stackName } from '../lib/names.js';
import { under, type Given } from './command.js';
import { chosenType, chosenTypes, TYPE, TYPE_FILTER } from './device-type.js';
import { checkKnown } from './options.js';

export const STACK = under('Stack:', {
  '--stack <name>':
    "a deployed stack (default: the local one in this folder; given any of the next three flags, the configuration's)",
  '--profile <name>': "the AWS profile (default: as for AWS's own tools)",
  '--region <name>': "the AWS region (default: as for AWS's own tools)",
  '--endpoint-url <url>': 'another endpoint than AWS, such as LocalStack',
});

/** For a command that works on one of a stack's device types, and for one that covers them all. */
export const ONE_TYPE = { ...TYPE, ...STACK };
export const ALL_TYPES = { ...TYPE_FILTER, ...STACK };

export type StackFlags = Given<typeof ONE_TYPE> & { readonly group?: string };

export interface Opened {
  /** It loads the AWS SDK, so no command imports it at start-up. */
  readonly client: typeof import('../lib/client/index.js');
  readonly stack: Stack;
  /** A view of the device type that `--type` names, or else of each. */
  readonly views: Stack[];
}

/**
 * The stack that a command is for: a deployed one if any stack flag is given, and otherwise the
 * local one that runs in this folder, if there is one. Nothing reaches AWS unless a flag asks for it.
 */
export async function findStack(flags: StackFlags): Promise<ConnectOptions | undefined> {
  const { stack, profile, region, endpointUrl: endpoint, config: path } = flags;
  if (stack ?? profile ?? region ?? endpoint) {
    return { stackName: stack ?? (await configuredStack(path)), profile, region, endpoint };
  }
  const local = readAddress();
  if (local && path !== undefined && local.stackName !== (await configuredStack(path))) {
    throw new WeirError(`The stack that runs in this folder is ${local.stackName}, not ${path}'s.`);
  }
  return local && localOptions(local);
}

/** Like `findStack`, for a command that cannot do without one. */
export async function requireStack(flags: StackFlags): Promise<ConnectOptions> {
  const target = await findStack(flags);
  if (target) return target;
  throw new WeirError(
    'No local stack is running in this folder. Start `weir local`, or name a deployed stack with --stack.',
  );
}

/** Opens the stack, and checks that `--type` and `--group` name something in it. */
export async function open(flags: StackFlags, given?: ConnectOptions): Promise<Opened> {
  const target = given ?? (await requireStack(flags));
  const client = await import('../lib/client/index.js');
  const stack = await client.connect(target);
  const views = chosenTypes(stack.config, flags).map((type) => stack.ofType(type));
  const groups = views.flatMap(({ config }) => config.groups.map(({ name }) => name));
  checkKnown('--group', flags.group, groups);
  return { client, stack, views };
}

/** Like `open`, with the stack as the device type that `--type` names sees it, or as its only one. */
export async function openType(flags: StackFlags, given?: ConnectOptions): Promise<Opened> {
  const { stack, ...rest } = await open(flags, given);
  return { ...rest, stack: stack.ofType(chosenType(stack.config, flags).type) };
}

/** The local stack takes any credentials, so the operator's own are never sent to it. */
export function localOptions(local: Omit<LocalAddress, 'pid'>): ConnectOptions {
  const { stackName, endpoint, region } = local;
  const credentials = { accessKeyId: 'local', secretAccessKey: 'local' };
  return { stackName, endpoint, region, credentials };
}

async function configuredStack(path: string | undefined): Promise<string> {
  const { readConfigFile } = await import('../lib/ingest/config-file.js');
  return stackName(readConfigFile(path).config.weir.name);
}
