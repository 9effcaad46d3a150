import type { Config } from '../../config/config.js';
import { openFile, type FileContext, type Source } from './file.js';
import { loggerName } from './logger.js';
import { notifyOnce } from './notes.js';
import type { FileOptions } from './options.js';
import type { ReadingsFile, Row } from './readings-file.js';
import { listFiles } from './several/folders.js';
import { openSeveral } from './several/open.js';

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
  const context = { options, config, notify: notifyOnce(options.onNote) };
  const files = listFiles([paths].flat(), context.notify);
  const { variables, input, payload, batches, progress } =
    files.length === 1 ? await openOne(files[0], context) : await openSeveral(files, context);
  return {
    paths: files,
    variables: [...variables],
    configInput: (name, partitions) => ({
      name,
      partitions,
      variables: input,
      ...(Object.keys(payload).length > 0 && { payload }),
    }),
    batches,
    progress,
  };
}

async function openOne(path: string, context: FileContext): Promise<Source> {
  const file = await openFile(path, context);
  if (!file.isLogger) return file;
  const device = loggerName(path);
  context.notify(`The times rise, so the rows are taken as those of one logger, "${device}".`);
  return { ...file, batches: withDevice(file.batches, device) };
}

async function* withDevice(batches: AsyncIterable<Row[]>, device: string): AsyncGenerator<Row[]> {
  for await (const batch of batches) yield batch.map((row) => Object.assign(row, { device }));
}
