import { join } from 'node:path';
import { LOCAL_FOLDER } from '../../infra/local/address.js';
import type { ConnectOptions } from '../../lib/client/index.js';
import { isReading, type Reading } from '../../lib/model/reading.js';
import { stackName } from '../../lib/names.js';
import { command, type Given } from '../command.js';
import { findStack, localOptions, ONE_TYPE, openType } from '../connect.js';
import { chosenType } from '../device-type.js';
import { FILE_FLAGS, FILES_HELP, openInputFile } from '../input-file.js';
import { integer } from '../options.js';
import { counted, note, printResult, progress } from '../terminal.js';

const TAKES = {
  '<files...>': `past readings, which are not stored: ${FILES_HELP}`,
  ...ONE_TYPE,
  '--rows <n>': {
    help: "fit at most this many, from the file's end",
    parse: integer(10),
    default: 50_000,
  },
  '--replace': 'discard the snapshot that the stack has; without this, such a stack is refused',
  '--json': 'print JSON',
  ...FILE_FLAGS,
};

export const seed = command('seed', {
  summary: 'Fit the first snapshot from history, so that a stack needs no warm-up',
  takes: TAKES,
  examples: ['weir seed last-year.csv', 'weir seed last-year.csv --stack weir-plant'],
  async run(flags) {
    const running = await findStack(flags);
    if (running) return seedStack(running, flags);

    const { readConfigFile } = await import('../../lib/ingest/config-file.js');
    const { input, config } = readConfigFile(flags.config);
    // A wrong --type is refused before the wait for a stack.
    chosenType(config, flags);
    const dataDir = join(LOCAL_FOLDER, stackName(config.weir.name));
    note(`No local stack is running, so this seeds ${dataDir} for the next \`weir local\`.`);
    const { startLocalStack } = await import('../../infra/local/index.js');
    const local = await startLocalStack({ config: input, dataDir, exchangeSeconds: 0 });
    await seedStack(localOptions(local), flags).finally(() => local.stop());
  },
});

async function seedStack(target: ConnectOptions, flags: Given<typeof TAKES>): Promise<void> {
  const { client, stack } = await openType(flags, target);
  const file = await openInputFile(flags.files, flags, stack.config);
  let history: Reading[] = [];
  let rows = 0;
  for await (const batch of file.batches) {
    for (const row of batch) if (isReading(row)) history.push(row);
    if (history.length > 2 * flags.rows) history = history.slice(-flags.rows);
    progress(`${counted((rows += batch.length), 'row')} read`);
  }
  history = history.slice(-flags.rows).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  await client.seed(stack, history, flags);
  const text = `Fitted ${stack.config.weir.name}'s snapshot to ${counted(history.length, 'reading')}.`;
  printResult(flags, { fitted: history.length }, text);
}
