import type { VNode } from 'preact';
import type { EditRecord } from '../../../../lib/client/index.js';
import { Button } from '../../parts/controls.js';
import { Edit } from '../../parts/edit.js';
import { post } from '../api.js';
import { useAction } from '../live.js';
import { Failure } from '../states.js';
import { useKeys } from './keys.js';

/** The edits that are in force in the range that is shown, the latest first. */
export function EditList({ edits }: { edits: readonly EditRecord[] }): VNode[] | null {
  const { error, run } = useAction();
  const undo = ({ id }: EditRecord): void => run(() => post('undo', { id }));
  useKeys({ u: edits.length > 0 ? () => undo(edits[0]) : undefined });
  if (edits.length === 0) return null;
  const items = edits.map((edit, i) => (
    <Edit key={edit.id} edit={edit}>
      <Button aria-label={`Undo edit ${edit.id}`} does={() => undo(edit)}>
        Undo {i === 0 && <kbd>u</kbd>}
      </Button>
    </Edit>
  ));
  return [
    <Failure error={error} />,
    <ul class="edit-list" aria-label="Edits">
      {items}
    </ul>,
  ];
}
