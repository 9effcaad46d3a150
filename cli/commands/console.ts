import { PortTakenError } from '../../infra/local/listen.js';
import type { Stack } from '../../lib/store/stack.js';
import { WeirError } from '../../lib/errors.js';
import { STOP_SIGNALS } from '../../lib/exit.js';
import { command } from '../command.js';
import { open, STACK } from '../connect.js';
import { port } from '../options.js';
import { note, printResult } from '../terminal.js';

export const webConsole = command('console', {
  summary: 'Serve a live web page of a stack on this machine, until Ctrl-C',
  takes: {
    '--port <port>': { ...port, help: 'the port on 127.0.0.1; 0 takes any free one' },
    '--type <name>': 'the device type to show first',
    '--json': 'print the address and its token as JSON',
    ...STACK,
  },
  examples: ['weir console', 'weir console --stack weir-plant --port 8080'],
  async run(flags) {
    const reopen = async (): Promise<Stack> => (await open(flags)).views[0];
    const stack = await reopen();
    const { startConsole } = await import('../console/index.js');
    const running = await startConsole(stack, { port: flags.port, reopen }).catch((error) => {
      if (!(error instanceof PortTakenError)) throw error;
      throw new WeirError(`${error.message} Choose another with --port, or 0 for any free one.`);
    });
    const interrupted = new Promise((resolve) => {
      for (const signal of STOP_SIGNALS) process.on(signal, resolve);
    });

    printResult(flags, { url: running.url, token: running.token }, running.url);
    note(
      `This is the console of ${stack.config.weir.name}. Keep its address secret. Ctrl-C stops it.`,
    );
    await interrupted;
    await running.close();
  },
});
