import type { Command } from 'commander';
import { STOP_SIGNALS } from '../../lib/exit.js';
import { PortTakenError } from '../../infra/local/listen.js';
import type { Stack } from '../../lib/store/stack.js';
import { WeirError } from '../../lib/errors.js';
import { addStackOptions, openTypesOf } from '../connect.js';
import { examples, integer } from '../options.js';
import { note, print, printJson } from '../terminal.js';

interface Flags {
  port: number;
  json?: boolean;
}

export function declareConsole(program: Command): void {
  const command = program
    .command('console')
    .description('Serve a live web page of a stack on this machine, until Ctrl-C')
    .option('--port <port>', 'the port on 127.0.0.1; 0 takes any free one', integer(0, 65_535), 0)
    .option('--type <name>', 'the device type to show first')
    .option('--json', 'print the address and its token as JSON');
  addStackOptions(command)
    .addHelpText('after', examples('weir console', 'weir console --stack weir-plant --port 8080'))
    .action(runConsole);
}

async function runConsole({ port, json }: Flags, command: Command): Promise<void> {
  const reopen = async (): Promise<Stack> => (await openTypesOf(command))[0];
  const stack = await reopen();
  const { startConsole } = await import('../console/index.js');
  const running = await startConsole(stack, { port, reopen }).catch((error: unknown) => {
    if (!(error instanceof PortTakenError)) throw error;
    throw new WeirError(`${error.message} Choose another with --port, or 0 for any free one.`);
  });
  const interrupted = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });

  if (json) printJson({ url: running.url, token: running.token });
  else print(running.url);
  note(
    `This is the console of ${stack.config.weir.name}. Keep its address secret. Ctrl-C stops it.`,
  );
  await interrupted;
  await running.close();
}
