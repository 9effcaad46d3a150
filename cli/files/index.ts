import type { Config, ConfigInput } from '../../lib/config/config.js';
import type { Variable } from '../../lib/config/variables.js';
import type { Reading, Unreadable } from '../../lib/reading.js';
import type { FileOptions } from './options.js';

export { addFileOptions, type FileOptions } from './options.js';

/** `row` counts data rows from 1. `text` is an unreadable row as the file has it. */
export type Row = (Reading | (Unreadable & { readonly text: string })) & { readonly row: number };

export interface ReadingsFile {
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
 * Opens a file of readings in any supported form, and says on standard error what it inferred.
 * @param path `-` is standard input.
 * @param config Gives the variables to read. Without it they are inferred.
 * @throws WeirError if the file cannot be read, or can be read in more than one way.
 */
export async function openReadings(
  path: string,
  options: FileOptions,
  config?: Config,
): Promise<ReadingsFile> {
  // Every command imports this module for its flags, so the readers are loaded only on use.
  const { open } = await import('./open.js');
  return open(path, options, config);
}
