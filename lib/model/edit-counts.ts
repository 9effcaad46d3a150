import * as z from 'zod';
import { shortHash } from '../hash.js';
import * as is from './fields.js';
import type { Resolved } from './resolve.js';
import { plainMark } from './mark.js';

/** One of the things that `weir status` counts: a reading by its partition or its reason, or a value by its mark. */
const countedSchema = z.union([
  z.object({ accepted: is.text }),
  z.object({ rejected: is.text }),
  z.object({ flagged: is.text }),
  z.object({ invalid: is.text }),
  z.object({ mark: is.mark }),
]);
export type Counted = z.infer<typeof countedSchema>;

/** A device, what is counted, and the change. The device is hashed, so that no name outlives an erasure. */
export const editCountSchema = z.tuple([is.text, countedSchema, is.number]);
export type EditCount = z.infer<typeof editCountSchema>;

/**
 * By how much edits and imports have changed the counts that the gates made on arrival. The seal works these out
 * from the rows that it rewrites, and commits both together, so no crash can leave a count wrong.
 */
export class EditCounts {
  private readonly counts = new Map<string, EditCount>();

  constructor(counts: readonly EditCount[] = []) {
    for (const count of counts) this.merge(count);
  }

  add(device: string | null, counted: Counted, change: number): void {
    this.merge([nameOf(device), counted, change]);
  }

  /** Counts them for the fleet alone. */
  addAll(all: readonly Counted[]): void {
    for (const counted of all) this.merge(['', counted, 1]);
  }

  move(before: Resolved, after: Resolved): void {
    if (before.marks === after.marks && before.objection === after.objection) return;
    for (const counted of countedIn(before)) this.add(before.row.device, counted, -1);
    for (const counted of countedIn(after)) this.add(after.row.device, counted, 1);
  }

  /** Its part stays in the fleet's counts, and its own start again. */
  erase(device: string): void {
    for (const [, counted, change] of this.of(device)) {
      this.add(device, counted, -change);
      this.add(null, counted, change);
    }
  }

  /** A device's counts as its gate made them, with what edits have changed. None falls below 0, since a device can be forgotten. */
  applyTo<Counts extends DeviceCounts>(device: string, counts: Counts): Counts {
    const total = (field: keyof DeviceCounts): number =>
      this.of(device).reduce(
        (sum, [, counted, change]) => sum + (isOf(field, counted) ? change : 0),
        counts[field],
      );
    const fields = ['accepted', 'rejected', 'invalid', 'withheld'] as const;
    return {
      ...counts,
      ...Object.fromEntries(fields.map((field) => [field, Math.max(total(field), 0)])),
    };
  }

  private of(device: string): EditCount[] {
    const name = nameOf(device);
    return this.all().filter(([hashed]) => hashed === name);
  }

  all(): EditCount[] {
    return [...this.counts.values()];
  }

  private merge([device, counted, added]: EditCount): void {
    const key = JSON.stringify([device, counted]);
    const change = (this.counts.get(key)?.[2] ?? 0) + added;
    if (change === 0) this.counts.delete(key);
    else this.counts.set(key, [device, counted, change]);
  }
}

type DeviceCounts = Record<'accepted' | 'rejected' | 'invalid' | 'withheld', number>;

function isOf(field: keyof DeviceCounts, counted: Counted): boolean {
  return 'mark' in counted ? field === 'withheld' && counted.mark.withheld : field in counted;
}

function nameOf(device: string | null): string {
  return device === null ? '' : shortHash(device);
}

/** As a gate's tally counts: a reading that is rejected or flagged counts whole, and not by its marks. */
export function countedIn({ row, marks, objection }: Resolved): Counted[] {
  if (objection?.rejects) return objection.wasUnreadable ? [] : [{ rejected: objection.reason }];
  return [
    { accepted: row.partition },
    ...(objection ? [{ flagged: objection.reason }] : []),
    ...marks
      .filter(({ withheld }) => withheld || !objection)
      .map((mark) => ({ mark: plainMark(mark) })),
  ];
}
