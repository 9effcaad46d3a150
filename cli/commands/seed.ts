import { join } from 'node:path';
import type { Command } from 'commander';
import { LOCAL_FOLDER } from '../../infra/local/address.js';
import type { ConnectOptions } from '../../lib/client/index.js';
import type { Config } from '../../lib/config/config.js';
import { stackName } from '../../lib/names.js';
import { isReading, type Reading } from '../../lib/model/reading.js';
import { addStackOptions, findStack, localOptions } from '../connect.js';
import { addTypeOption, chosenType } from '../device-type.js';
import type { FileOptions } from '../../lib/ingest/files/read/index.js';
import { addFileOptions, FILES_HELP, openInputFile } from '../input-file.js';
import { configPath, examples, integer } from '../options.js';
import { counted, note, print, printJson, progress } from '../terminal.js';

interface Flags extends FileOptions {
  type?: string;
  rows: number;
  replace?: boolean;
  json?: boolean;
}

export function declareSeed(program: Command): void {
  addFileOptions(addStackOptions(addTypeOption(program.command('seed'))))
    .description('Fit the first snapshot from history, so that a stack needs no warm-up')
    .argument('<files...>', `past readings, which are not stored: ${FILES_HELP}`)
    .option('--rows <n>', "fit at most this many, from the file's end", integer(10), 50_000)
    .option(
      '--replace',
      'discard the snapshot that the stack has; without this, such a stack is refused',
    )
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples('weir seed last-year.csv', 'weir seed last-year.csv --stack weir-plant'),
    )
    .action(runSeed);
}

async function runSeed(paths: string[], flags: Flags, command: Command): Promise<void> {
  const running = await findStack(command);
  if (running) return seedStack(running, paths, flags);

  const { readConfigFile } = await import('../../lib/ingest/config-file.js');
  const { input, config } = readConfigFile(configPath(command));
  // A wrong --type is refused before the wait for a stack.
  chosenType(config, flags);
  const dataDir = join(LOCAL_FOLDER, stackName(config.weir.name));
  note(`No local stack is running, so this seeds ${dataDir} for the next \`weir local\`.`);
  const { startLocalStack } = await import('../../infra/local/index.js');
  const local = await startLocalStack({ config: input, dataDir, exchangeSeconds: 0 });
  await seedStack(localOptions(local), paths, flags).finally(() => local.stop());
}

async function seedStack(options: ConnectOptions, paths: string[], flags: Flags): Promise<void> {
  const { connect, seed } = await import('../../lib/client/index.js');
  const whole = await connect(options);
  const stack = whole.ofType(chosenType(whole.config, flags).type);
  const history = await readHistory(stack.config, paths, flags);
  await seed(stack, history, flags);
  if (flags.json) printJson({ fitted: history.length });
  else
    print(`Fitted ${stack.config.weir.name}'s snapshot to ${counted(history.length, 'reading')}.`);
}

async function readHistory(config: Config, paths: string[], flags: Flags): Promise<Reading[]> {
  const file = await openInputFile(paths, flags, config);
  const line = progress();
  let history: Reading[] = [];
  let rows = 0;
  for await (const batch of file.batches) {
    for (const row of batch) if (isReading(row)) history.push(row);
    if (history.length > 2 * flags.rows) history = history.slice(-flags.rows);
    line.update(`${counted((rows += batch.length), 'row')} read`);
  }
  line.done();
  return history.slice(-flags.rows).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
}
