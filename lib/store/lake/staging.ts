/** Rows wait for the seal in staged batches, each one object: a line that sums them up, and then the rows. */
import { randomBytes } from 'node:crypto';
import { deflated, parseObject, plainFormat, stamp, unstamp } from '../../formats/encodings.js';
import { Format } from '../../formats/format.js';
import { list } from '../../model/fields.js';
import type { Resolved } from '../../model/resolve.js';
import { rowSchema, type Row } from '../../model/row.js';
import { timeKey } from '../../formats/keys.js';
import type { Objects } from '../../aws/objects.js';
import { folders } from './paths.js';
import { summaryOf, summarySchema, type Summary } from './summary.js';

/** A batch has one version for both of its parts. */
const stagedFormat = plainFormat('staged batch', summarySchema);
const rowsFormat = Format.first('staged batch', deflated(list(rowSchema)));

const NEWLINE = 0x0a;

export interface StagedBatch extends Summary {
  readonly path: string;
  /** @throws DamagedRecordError */
  read(): readonly Row[];
}

/**
 * Staging a row twice does no harm.
 *
 * @param rows At least one, and all of one partition.
 * @param editsThrough The sequence that they were resolved at, and passed on at.
 */
export function stage(
  objects: Objects,
  type: string,
  rows: readonly Resolved[],
  editsThrough: number,
): Promise<void> {
  const summary = stamp(stagedFormat, summaryOf(rows, editsThrough));
  const bytes = [
    Buffer.from(`${JSON.stringify(summary)}\n`),
    rowsFormat.write(rows.map(({ row }) => row)),
  ];
  const name = `${timeKey(Date.now())}-${randomBytes(8).toString('hex')}`;
  return objects.put(folders.staged({ type }) + name, Buffer.concat(bytes));
}

/** @throws DamagedRecordError */
export function openBatch(path: string, bytes: Uint8Array): StagedBatch {
  const end = bytes.indexOf(NEWLINE);
  const first = parseObject(Buffer.from(bytes.subarray(0, Math.max(end, 0))).toString());
  const summary = unstamp(stagedFormat, first);
  // A release, or a gate that looks for copies, reads the same batch many times in a row.
  let parsed: WeakRef<readonly Row[]> | undefined;
  const read = (): readonly Row[] => {
    const rows = parsed?.deref() ?? rowsFormat.read(first?.v, bytes.subarray(end + 1));
    parsed = new WeakRef(rows);
    return rows;
  };
  return { ...summary, path, read };
}
