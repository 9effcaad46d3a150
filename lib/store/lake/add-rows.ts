import { groupBy } from '../../collections.js';
import { countedIn } from '../../model/edit-counts.js';
import { Edits } from '../../model/edits.js';
import { resolve } from '../../model/resolve.js';
import type { Row } from '../../model/row.js';
import { CONFLICT, retryOnConflict } from '../../retry.js';
import { extremesApart } from './extremes.js';
import type { Lake } from './lake.js';
import { summaryOf } from './summary.js';
import { Transaction } from './transaction.js';
import { storedOf } from './unsealed.js';
import { LakeView } from './view.js';
import { isTimely } from './write-file.js';

const RETRIES = { attempts: 20, failure: 'Seals kept changing the lake. Import again.' };

/**
 * Commits those of the rows that the lake lacks, and counts them in the same commit, since no gate has.
 *
 * @param beforeCommit Is told which those are. It is called again if another writer got in first.
 * @returns How many it added.
 */
export function addRows(
  lake: Lake,
  rows: readonly Row[],
  beforeCommit: (isNew: (row: Row) => boolean) => Promise<void>,
): Promise<number> {
  const none = new Edits();
  return retryOnConflict(RETRIES, async () => {
    const view = await LakeView.open(lake);
    const known = await storedOf(view, rows);
    const fresh = rows.filter((row) => !known.has(row));
    if (fresh.length === 0) return 0;
    await beforeCommit((row) => !known.has(row));

    const transaction = new Transaction(view, () => Promise.resolve());
    const split = extremesApart(view, fresh);
    for (const same of groupBy(fresh, (row) => `${isTimely(row)} ${row.partition}`).values()) {
      const judged = same.map((row) => resolve(row, none));
      transaction.editCounts.addAll(judged.flatMap(countedIn));
      const source = summaryOf(judged, view.edits.through);
      await transaction.replace([], [{ source, rows: same }], split);
    }
    return (await transaction.commit()) ? fresh.length : CONFLICT;
  });
}
