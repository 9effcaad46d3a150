import { EditCounts } from '../../model/edit-counts.js';
import { openFile } from './read-file.js';
import { countEdits, countedThrough } from './transaction.js';
import { unsealed } from './unsealed.js';
import type { LakeView } from './view.js';
import type { Extent } from './summary.js';

/** What edits have changed of the gates' counts, with those that no seal has reached yet. */
export async function editCounts(view: LakeView): Promise<EditCounts> {
  const counts = new EditCounts(view.table.editCounts);
  for (const file of view.files) {
    const isEdited = (part: Extent): boolean => view.isEdited(part, countedThrough(file));
    for (const group of isEdited(file) ? await openFile(view.lake, file, isEdited) : []) {
      countEdits(view, file, view.resolve(await group.read()), counts);
    }
  }
  const batches = view.staged.filter((batch) => view.isEdited(batch, 0));
  for await (const some of unsealed(view, batches, (row) => view.edits.isEditedAfter(0, row))) {
    for (const { batch, rows } of some) countEdits(view, batch, view.resolve(rows), counts);
  }

  for (const edit of view.edits.all) {
    for (const { reason } of 'payloads' in edit ? edit.payloads : [])
      counts.add(edit.device, { invalid: reason }, -1);
  }
  return counts;
}
