import type { Command } from 'commander';
import type { FileOptions } from '../../lib/ingest/files/read/index.js';
import { addStackOptions, openTypeOf } from '../connect.js';
import { addTypeOption } from '../device-type.js';
import { addFileOptions, FILES_HELP, openInputFile } from '../input-file.js';
import { examples } from '../options.js';
import { count, counted, note, print, printJson, progress } from '../terminal.js';

const NOTES = `
The readings are judged as weir replay judges them, and go straight into the
lake. Nobody is notified, and a device that is live keeps its state. A reading
is stored once, so an import that was interrupted is finished by running it again.`;

export function declareImport(program: Command): void {
  addFileOptions(addStackOptions(addTypeOption(program.command('import'))))
    .description('Judge past readings and store them, without sending them through the queues')
    .argument('<files...>', FILES_HELP)
    .option('--json', 'print JSON')
    .addHelpText('after', NOTES)
    .addHelpText('after', examples('weir import 2019.csv 2020.csv --stack weir-plant'))
    .action(runImport);
}

async function runImport(
  paths: string[],
  flags: FileOptions & { json?: boolean },
  command: Command,
): Promise<void> {
  const stack = await openTypeOf(command);
  const { importReadings } = await import('../../lib/client/index.js');
  const file = await openInputFile(paths, flags, stack.config);
  const line = progress();
  const onProgress = (rows: number): void => line.update(`${counted(rows, 'row')} read`);
  const imported = await importReadings(stack, file.batches, { onProgress }).finally(() =>
    line.done(),
  );
  const { stored, known, skipped } = imported;
  if (skipped > 0) {
    note(
      `Left out ${counted(skipped, 'row')} without a time or a readable value. \`weir replay --decisions\` names each.`,
    );
  }
  if (flags.json) printJson(imported);
  else
    print(
      `Imported ${counted(stored, 'reading')} into ${stack.config.weir.name}.${known > 0 ? ` It had ${count(known)} already.` : ''}`,
    );
}
