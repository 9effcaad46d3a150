/** One sensor's values over any range, thinned to what a chart can show. */
import { isRejected, type Resolved } from '../../model/resolve.js';
import { markOn, valueIn } from '../../model/row.js';
import type { Value } from '../../model/values.js';
import { between } from '../../store/lake/filter.js';
import type { LakeView } from '../../store/lake/view.js';
import { take } from '../../collections.js';
import type { TimeRange } from '../filters.js';
import { Digests } from './digests.js';

export interface Held {
  readonly quality: 'suspect' | 'bad';
  readonly reason: string;
  readonly detail?: string;
}

/** A stored value. `clean` is corrected, and null if it is withheld. */
export type HistoryPoint = readonly [time: number, raw: number, clean: number | null, held?: Held];

export interface History {
  /** The range that was asked for, or else that of all the values. */
  readonly from: number;
  readonly to: number;
  /** Of all the values in it. */
  readonly counts: Readonly<Record<'values' | Held['quality'], number>>;
  /** In time order. Each slice of the range gives its least and greatest value, raw and clean, and its marked extremes. */
  readonly points: readonly HistoryPoint[];
}

interface Chunk {
  readonly times: Float64Array;
  readonly raw: Float64Array;
  readonly clean: Float64Array;
  readonly held: ReadonlyMap<number, Held>;
}

/** What each slice keeps: the least and the greatest of these. */
const KEPT = ['raw', 'clean', 'suspect', 'bad'] as const;

export class SensorHistory {
  private readonly chunks: Digests<Chunk>;

  constructor(device: string, variable: string) {
    this.chunks = new Digests((rows) => chunkOf(rows, variable), device);
  }

  async read(view: LakeView, range: TimeRange, slices: number): Promise<History> {
    const chunks = await take(this.chunks.read(view, between('time', range.from, range.to)));
    const ends = chunks
      .flatMap(({ times }) => (times.length > 0 ? [times[0], times[times.length - 1] + 1] : []))
      .sort((a, b) => a - b);
    const { from = ends.at(0) ?? 0, to = ends.at(-1) ?? 1 } = range;
    const counts = { values: 0, suspect: 0, bad: 0 };
    const extremes = new Float64Array(slices * KEPT.length * 2).fill(-Infinity);
    const kept = new Array<HistoryPoint | undefined>(extremes.length);

    for (const { times, raw, clean, held } of chunks) {
      for (let i = 0; i < times.length; i++) {
        if (times[i] < from || times[i] >= to) continue;
        const mark = held.get(i);
        counts.values++;
        if (mark) counts[mark.quality]++;
        const slice = Math.floor(((times[i] - from) / (to - from)) * slices);
        let point: HistoryPoint | undefined;
        for (let k = 0; k < 2 * KEPT.length; k++) {
          const what = KEPT[k >> 1];
          const value =
            what === 'clean' ? clean[i] : what === 'raw' || what === mark?.quality ? raw[i] : NaN;
          const [at, size] = [slice * 2 * KEPT.length + k, k % 2 ? value : -value];
          if (!(size > extremes[at])) continue;
          extremes[at] = size;
          const cleaned = Number.isNaN(clean[i]) ? null : clean[i];
          point ??= mark ? [times[i], raw[i], cleaned, mark] : [times[i], raw[i], cleaned];
          kept[at] = point;
        }
      }
    }
    const points = [...new Set(kept)].filter((point) => !!point).sort((a, b) => a[0] - b[0]);
    return { from, to, counts, points };
  }
}

/** What is held against a value, or else against its whole reading. */
function heldAgainst(resolved: Resolved, variable: string): Held | undefined {
  const mark = markOn(resolved.marks, variable);
  const against = mark ?? (isRejected(resolved) ? resolved.objection : undefined);
  const quality = mark && !isRejected(resolved) ? mark.quality : 'bad';
  return against ? { quality, reason: against.reason, detail: against.detail } : undefined;
}

/** Yes and no are drawn as 1 and 0. Text is not drawn. */
function numberOf(value: Value): number {
  return value === null || typeof value === 'string' ? NaN : Number(value);
}

function chunkOf(all: readonly Resolved[], variable: string): Chunk {
  const rows = all
    .filter(({ raw }) => !Number.isNaN(numberOf(valueIn(raw, variable))))
    .sort((a, b) => a.row.time - b.row.time);
  const held = new Map<number, Held>();
  rows.forEach((row, i) => {
    const mark = heldAgainst(row, variable);
    if (mark) held.set(i, mark);
  });
  return {
    times: Float64Array.from(rows.map(({ row }) => row.time)),
    raw: Float64Array.from(rows.map(({ raw }) => numberOf(valueIn(raw, variable)))),
    clean: Float64Array.from(rows.map(({ values }) => numberOf(valueIn(values, variable)))),
    held,
  };
}
