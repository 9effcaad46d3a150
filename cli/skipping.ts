import type { Skipping } from '../lib/lake/filter.js';
import { count } from './terminal.js';

export function describeSkipping({ read, skipped }: Skipping): string {
  const [files, rows] = [read.files + skipped.files, read.rows + skipped.rows];
  const percent = rows && Math.floor((100 * skipped.rows) / rows);
  return (
    `Read ${count(read.files)} of ${count(files)} files of the lake, and skipped ` +
    `${count(skipped.rows)} of ${count(rows)} rows (${percent}%).`
  );
}
