import type { Stack } from '../store/stack.js';
import { take } from '../collections.js';
import type { Mark } from '../model/mark.js';
import type { Quarantined } from '../model/quarantined.js';
import type { Value, Verdict } from '../model/reading.js';
import { isRejected, type Resolved } from '../model/resolve.js';
import { between } from '../store/lake/filter.js';
import { NEWEST_FIRST, scan } from '../store/lake/scan.js';
import type { LakeView } from '../store/lake/view.js';
import { viewLake } from './lake.js';
import { waitingPayloads } from './quarantine.js';

const MAX_POINTS = 600;

export interface SeriesPoint {
  readonly time: number;
  readonly verdict: Verdict['verdict'];
  readonly partition: string | null;
  /** Why it was refused, or flagged in observe-only mode. */
  readonly detail: string | null;
  /** Withheld ones too, which `marks` names. Empty for an invalid reading. */
  readonly values: Record<string, Value>;
  readonly marks: readonly Mark[];
}

/**
 * A device's latest readings, refused ones too, in time order.
 *
 * @param range The latest between these two times, both included.
 */
export async function deviceSeries(
  stack: Stack,
  device: string,
  [from, to]: readonly [number, number] = [-Infinity, Infinity],
  given?: LakeView,
): Promise<SeriesPoint[]> {
  const view = given ?? (await viewLake(stack));
  const selection = { device, filter: between('time', from, to + 1), of: 'all' } as const;
  const [rows, payloads] = await Promise.all([
    take(scan(view, selection, NEWEST_FIRST), MAX_POINTS),
    take(waitingPayloads(stack, view.edits, { device }), MAX_POINTS),
  ]);
  const unreadable = payloads.filter(
    ({ kind, time }) => kind === 'reading' && time >= from && time <= to,
  );
  return [...rows.reverse().map(pointOf), ...unreadable.map(unreadablePoint)]
    .sort((a, b) => a.time - b.time)
    .slice(-MAX_POINTS);
}

function pointOf(resolved: Resolved): SeriesPoint {
  const { row, values, raw, marks, objection } = resolved;
  const rejected = isRejected(resolved);
  return {
    time: row.time,
    verdict: rejected ? 'rejected' : 'accepted',
    partition: rejected ? null : row.partition,
    detail: objection?.detail ?? null,
    values: Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, value ?? raw[name]]),
    ),
    marks: marks.map(({ variable, quality, reason, withheld }) => ({
      variable,
      quality,
      reason,
      withheld: withheld && !rejected,
    })),
  };
}

function unreadablePoint({ time, verdict, detail }: Quarantined): SeriesPoint {
  return { time, verdict, partition: null, detail, values: {}, marks: [] };
}
