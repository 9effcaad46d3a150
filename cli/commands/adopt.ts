import type { Command } from 'commander';
import { addStackOptions, openTypeOf } from '../connect.js';
import { addTypeOption } from '../device-type.js';
import { examples } from '../options.js';
import { print, printable, printJson } from '../terminal.js';

export function declareAdopt(program: Command): void {
  addStackOptions(addTypeOption(program.command('adopt')))
    .description('Approve the new regime that `weir status` shows')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('weir adopt --stack weir-plant'))
    .action(runAdopt);
}

async function runAdopt(flags: { json?: boolean }, command: Command): Promise<void> {
  const stack = await openTypeOf(command);
  const { adopt } = await import('../../lib/client/index.js');
  const adopted = await adopt(stack);
  if (flags.json) return printJson({ adopted });
  print(`Adopted: ${printable(adopted.detail)}.`);
  const type = stack.config.weir.deviceTypes.length > 1 ? ` --type ${stack.config.type}` : '';
  print(
    `To judge again what was rejected meanwhile: weir quarantine release --all --reason outlier${type}`,
  );
}
