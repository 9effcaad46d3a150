import type { Command } from 'commander';
import { addStackOptions, openStackOf } from '../connect.js';
import { overrideLines } from '../operator/health.js';
import { addWindowOptions, endOf, type WindowFlags } from '../operator/window.js';
import { examples } from '../options.js';
import { print } from '../terminal.js';

export function declareObserve(program: Command): void {
  addWindowOptions(addStackOptions(program.command('observe')))
    .description('Switch the whole stack to observe-only for a time: store all, and only flag')
    .addHelpText('after', examples('weir observe --for 2h', 'weir observe --off'))
    .action(runObserve);
}

async function runObserve(flags: WindowFlags, command: Command): Promise<void> {
  const observeUntil = endOf(flags);
  const stack = await openStackOf(command);
  const { observeOnly } = await import('../../lib/client/index.js');
  await observeOnly(stack, observeUntil);
  print(
    overrideLines({ observeUntil, mutes: [] }).at(0) ??
      'The gates enforce as they are configured to.',
  );
}
