import type { Config, ConfigInput } from '../../../config/config.js';
import type { Variable } from '../../../config/variables.js';
import { variablesOf } from './columns/bindings.js';
import { withVariableTypes } from './columns/variable-types.js';
import { openFile, type Source } from './file.js';
import type { Context, FileOptions } from './options.js';
import type { Row } from './rows.js';
import { listFiles } from './several/folders.js';
import { loggerName } from './several/loggers.js';
import { openSeveral } from './several/open.js';
import { inOrder } from './sorting.js';

export type { FileOptions, Row };

export interface ReadingsFile {
  /** The files that are read, with those of a folder in its place. */
  readonly paths: readonly string[];
  /** The configuration's variables, or else those inferred. A row's values are in this order. */
  readonly variables: Variable[];
  /** A configuration under which the file reads the same, without flags. */
  configInput(name: string, partitions: string[]): ConfigInput;
  /** The rows in order. It can be iterated once. */
  readonly batches: AsyncIterable<Row[]>;
  /** The share of the file that has been read, or null where its size is unknown. */
  progress(): number | null;
}

/**
 * Opens readings in any supported form, and tells `options.onNote` what it inferred.
 * @param paths Files or folders, which are read as one. `-` is standard input.
 * @param config Gives the variables to read. Without it they are inferred.
 * @throws WeirError if a file cannot be read, or can be read in more than one way.
 */
export async function openReadings(
  paths: string | readonly string[],
  options: FileOptions,
  config?: Config,
): Promise<ReadingsFile> {
  // Notes repeat, because a file is read more than once and its rows are alike.
  const noted = new Set<string>();
  function notify(text: string): void {
    if (!noted.has(text)) options.onNote?.(text);
    noted.add(text);
  }
  const context = { options, config, notify };
  const files = listFiles([paths].flat(), notify);
  const source =
    files.length === 1 ? await openOne(files[0], context) : await openSeveral(files, context);
  const { input, payload, batches, progress } = config
    ? source
    : await withVariableTypes(source, notify);
  const settings = { variables: input, ...(Object.keys(payload).length > 0 && { payload }) };
  return {
    paths: files,
    variables: [...(config?.variables ?? variablesOf(input))],
    configInput: (name, partitions) => ({ name, partitions, ...settings }),
    batches,
    progress,
  };
}

async function openOne(path: string, context: Context): Promise<Source> {
  const file = await openFile(path, context);
  const device = file.logger && loggerName(path);
  if (device) context.notify(`The times are in order, so the rows are one logger's: "${device}".`);
  const batches = file.read(device);
  return { ...file, ...(file.isNewestFirst ? inOrder([[path, batches]]) : { batches }) };
}
