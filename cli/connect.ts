import type { Command } from 'commander';
import { readAddress, type LocalAddress } from '../infra/local/address.js';
import type { Stack } from '../lib/store/stack.js';
import type { ConnectOptions } from '../lib/client/connect.js';
import { WeirError } from '../lib/errors.js';
import { stackName } from '../lib/names.js';
import { chosenType, chosenTypes } from './device-type.js';
import { checkKnown, configPath } from './options.js';

interface StackFlags {
  stack?: string;
  profile?: string;
  region?: string;
  endpointUrl?: string;
}

/** The flags by which every operator command picks its stack. */
export function addStackOptions(command: Command): Command {
  return command
    .optionsGroup('Stack:')
    .option(
      '--stack <name>',
      "a deployed stack (default: the local one in this folder; given any of the next three flags, the configuration's)",
    )
    .option('--profile <name>', "the AWS profile (default: as for AWS's own tools)")
    .option('--region <name>', "the AWS region (default: as for AWS's own tools)")
    .option('--endpoint-url <url>', 'another endpoint than AWS, such as LocalStack')
    .optionsGroup('Options:');
}

/**
 * The stack that a command is for: a deployed one if any stack flag is given, and otherwise the
 * local one that runs in this folder, if there is one. Nothing reaches AWS unless a flag asks for it.
 */
export async function findStack(command: Command): Promise<ConnectOptions | undefined> {
  const { stack, profile, region, endpointUrl: endpoint } = command.optsWithGlobals<StackFlags>();
  const path = configPath(command);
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
export async function requireStack(command: Command): Promise<ConnectOptions> {
  const options = await findStack(command);
  if (!options) {
    throw new WeirError(
      'No local stack is running in this folder. Start `weir local`, or name a deployed stack with --stack.',
    );
  }
  return options;
}

export async function openStackOf(command: Command): Promise<Stack> {
  const options = await requireStack(command);
  const { connect } = await import('../lib/client/connect.js');
  return connect(options);
}

/** The stack as the device type that `--type` names sees it, or as its only one. */
export async function openTypeOf(command: Command): Promise<Stack> {
  const stack = await openStackOf(command);
  return stack.ofType(chosenType(stack.config, command.opts()).type);
}

/** A view of the device type that `--type` names, or else of each. */
export async function openTypesOf(command: Command): Promise<Stack[]> {
  const stack = await openStackOf(command);
  return chosenTypes(stack.config, command.opts()).map((type) => stack.ofType(type));
}

/** The stack, once `--type` and `--group` are known to name something in it. */
export async function openChecked(command: Command): Promise<Stack> {
  const stack = await openStackOf(command);
  const flags = command.opts<{ type?: string; group?: string }>();
  const groups = chosenTypes(stack.config, flags).flatMap(
    (type) => stack.ofType(type).config.groups,
  );
  checkKnown('--group', flags.group, [...new Set(groups.map(({ name }) => name))]);
  return stack;
}

/** The local stack takes any credentials, so the operator's own are never sent to it. */
export function localOptions(local: Omit<LocalAddress, 'pid'>): ConnectOptions {
  const credentials = { accessKeyId: 'local', secretAccessKey: 'local' };
  return {
    stackName: local.stackName,
    endpoint: local.endpoint,
    region: local.region,
    credentials,
  };
}

async function configuredStack(path: string | undefined): Promise<string> {
  const { readConfigFile } = await import('../lib/ingest/config-file.js');
  return stackName(readConfigFile(path).config.weir.name);
}
