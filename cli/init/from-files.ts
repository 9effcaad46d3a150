import { take } from '../../lib/collections.js';
import type { ConfigInput } from '../../lib/config/config.js';
import { isReading } from '../../lib/model/reading.js';
import type { ReadingsFile, Row } from '../../lib/ingest/files/read/index.js';
import { firstUnreadable } from '../../lib/ingest/payloads/assemble.js';
import { rounds } from '../input-file.js';
import { count, counted, note } from '../terminal.js';

/** The first rows, on which the configuration is tried. */
const CHECKED_ROWS = 100_000;

/** Infers a configuration, and says on standard error how well it fits the file. */
export async function fromFiles(
  file: ReadingsFile,
  name: string,
  partitions: string[],
): Promise<ConfigInput> {
  const [rows = []] = await take(
    rounds(file.batches, () => CHECKED_ROWS),
    1,
  );
  reportUnreadable(rows);
  return file.configInput(name, partitions);
}

/** Shows at once whether the configuration fits its own sample. */
function reportUnreadable(rows: readonly Row[]): void {
  const report = (outcome: string, detailOf: (row: Row) => string | undefined): void => {
    const found = rows.filter(detailOf);
    if (found.length === 0) return;
    note(
      `${count(found.length)} of ${counted(rows.length, 'row')} would ${outcome}, first row ${found[0].row}: ${detailOf(found[0])}.`,
    );
  };
  report('be invalid', (row) => (isReading(row) ? undefined : row.detail));
  report('lose a value that cannot be read', (row) =>
    isReading(row) ? firstUnreadable(row)?.detail : undefined,
  );
}
