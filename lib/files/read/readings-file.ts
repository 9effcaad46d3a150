import type { ConfigInput } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import type { Reading, Unreadable } from '../../domain/reading.js';

/** `row` counts rows from 1, in the order in which they are given. `text` is an unreadable row as the file has it. */
export type Row = (Reading | (Unreadable & { readonly text: string })) & { readonly row: number };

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
