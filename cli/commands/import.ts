import { command } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { FILE_FLAGS, FILES_HELP, openInputFile } from '../input-file.js';
import { count, counted, note, printResult, progress } from '../terminal.js';

export const importReadings = command('import', {
  summary: 'Judge past readings and store them, without sending them through the queues',
  takes: { '<files...>': FILES_HELP, ...ONE_TYPE, '--json': 'print JSON', ...FILE_FLAGS },
  notes: `
The readings are judged as weir replay judges them, and go straight into the
lake. Nobody is notified, and a device that is live keeps its state. A reading
is stored once, so an import that was interrupted is finished by running it again.`,
  examples: ['weir import 2019.csv 2020.csv --stack weir-plant'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    const file = await openInputFile(flags.files, flags, stack.config);
    const onProgress = (rows: number): void => progress(`${counted(rows, 'row')} read`);
    const imported = await client.importReadings(stack, file.batches, { onProgress });
    const { stored, known, skipped } = imported;
    if (skipped > 0) {
      note(
        `Left out ${counted(skipped, 'row')} without a time or a readable value. \`weir replay --decisions\` names each.`,
      );
    }
    const text = `Imported ${counted(stored, 'reading')} into ${stack.config.weir.name}.`;
    printResult(flags, imported, known > 0 ? `${text} It had ${count(known)} already.` : text);
  },
});
