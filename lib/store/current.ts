/** Each variable's newest usable value. A device's shard has it as the gate judged it, and the lake as edits have left it. */
import type { Variable } from '../config/variables.js';
import { CLOCK_SKEW, lastValueOf, type LastValues, type TimedValue } from '../model/last-values.js';
import { overlaps, type Stretch } from '../model/annotation.js';
import type { Edits } from '../model/edits.js';
import { markOn, valueIn } from '../model/row.js';
import { NEWEST_FIRST, scan } from './lake/scan.js';
import type { LakeView } from './lake/view.js';

export interface Current {
  readonly variables: readonly Variable[];
  readonly edits: Edits;
  /** Is called only if an edit can have changed the answer. */
  readonly openView: () => Promise<LakeView>;
}

/** By variable. A value can be suspect, and is never bad. */
export async function currentOf(
  device: string,
  last: LastValues,
  { variables, edits, openView }: Current,
): Promise<Map<string, TimedValue>> {
  const current = new Map<string, TimedValue>();
  const edited = new Set<string>();
  const stretches = [...edits.hindsightOf(device), ...edits.of(device), ...edits.applications];
  for (const variable of variables) {
    const { name } = variable;
    const { sent, passed } = lastValueOf(last, variable) ?? {};
    const covers = (edit: Stretch): boolean =>
      !!sent &&
      name === (edit.variable ?? name) &&
      overlaps(edit, passed?.time ?? -Infinity, sent.time);
    if (stretches.some(covers)) edited.add(name);
    else if (passed) current.set(name, passed);
  }
  if (edited.size === 0) return current;

  /** A value that is dated in the future counts only if there is no other. */
  const future = new Map<string, TimedValue>();
  const rows = scan(await openView(), { device }, NEWEST_FIRST);
  for await (const { row, values, marks, objection } of rows) {
    for (const name of edited) {
      const [value, quality = 'good'] = [valueIn(values, name), markOn(marks, name)?.quality];
      if (value === null || quality === 'bad' || objection) continue;
      const found = { value, time: row.time, quality } as const;
      if (row.time <= row.receivedAt + CLOCK_SKEW) {
        current.set(name, found);
        edited.delete(name);
      } else if (!future.has(name)) future.set(name, found);
    }
    if (edited.size === 0) break;
  }
  return new Map([...future, ...current]);
}
