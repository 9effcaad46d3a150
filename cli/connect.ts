import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { readAddress, type LocalAddress } from '../infra/local/address.js';
import type { Stack } from '../lib/aws/stack.js';
import type { ConnectOptions } from '../lib/client/connect.js';
import { messageOf, WeirError } from '../lib/errors.js';
import { stackName } from '../lib/names.js';
import { configPath } from './options.js';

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
    .option('--stack <name>', 'a deployed stack (default: the local one, else the configured one)')
    .option('--profile <name>', 'the AWS profile')
    .option('--region <name>', 'the AWS region')
    .option('--endpoint-url <url>', 'another endpoint than AWS, such as LocalStack')
    .optionsGroup('Options:');
}

/**
 * Opens the local stack if one runs in this folder and no flag points elsewhere. Otherwise it opens
 * the stack that `--stack` or the configuration names, with the usual AWS settings.
 */
export async function openStackOf(command: Command): Promise<Stack> {
  const { stack, profile, region, endpointUrl: endpoint } = command.optsWithGlobals<StackFlags>();
  const { connect } = await import('../lib/client/connect.js');
  const path = configPath(command);

  const local = (stack ?? profile ?? region ?? endpoint) ? undefined : readAddress();
  if (local && (path === undefined || local.stackName === (await configuredStack(path)))) {
    return connect(localOptions(local));
  }
  const options = { stackName: stack ?? (await configuredStack(path)), profile, region, endpoint };
  return connect(options).catch((error: unknown) => {
    if (stack !== undefined) throw error;
    throw new WeirError(`${messageOf(error)}\nFor a stack on this machine, start \`weir local\`.`);
  });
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
  const { DEFAULT_CONFIG_PATH, readConfigFile } = await import('../lib/config-file.js');
  if (path === undefined && !existsSync(DEFAULT_CONFIG_PATH)) {
    throw new WeirError(
      'No local stack is running in this folder. Start `weir local`, or name a deployed stack with --stack.',
    );
  }
  return stackName(readConfigFile(path).config.name);
}
