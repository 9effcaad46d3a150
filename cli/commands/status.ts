import type { Command } from 'commander';
import { addStackOptions, openStackOf } from '../connect.js';
import { formatStatus } from '../operator/format.js';
import { examples } from '../options.js';
import { print, printJson } from '../terminal.js';

interface Flags {
  recount?: boolean;
  json?: boolean;
}

export function declareStatus(program: Command): void {
  addStackOptions(program.command('status'))
    .description("Show a stack's warm-up, counts, partitions, queues and worst devices")
    .option('--recount', 'count by reading the whole tables, not from the running statistics')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('weir status', 'weir status --stack weir-plant --json'))
    .action(runStatus);
}

async function runStatus(flags: Flags, command: Command): Promise<void> {
  const stack = await openStackOf(command);
  const { recount, status } = await import('../../lib/client/index.js');
  const result = { ...(await status(stack)), ...(flags.recount && (await recount(stack))) };
  if (flags.json) printJson(result);
  else print(formatStatus(result));
}
