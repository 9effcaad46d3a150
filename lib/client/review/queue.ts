/** The stretches of marked values that nobody has looked at, by how much a person's word on them is worth. */
import { commonest, groupBy } from '../../collections.js';
import { medianStep, sum } from '../../maths/numbers.js';
import { isDeparture, TAUGHT } from '../../model/finding.js';
import type { Mark } from '../../model/mark.js';
import { FLAGGED, type Resolved } from '../../model/resolve.js';
import { valueIn } from '../../model/row.js';
import { between } from '../../store/lake/filter.js';
import type { LakeView } from '../../store/lake/view.js';
import type { TimeRange } from '../filters.js';
import { Digests } from './digests.js';

/** A queue is made from about this many of the latest readings. */
const MOST_ROWS = 1_000_000;
const MOST_STRETCHES = 200;

/** Marked values are one stretch while they are within this many of their device's usual intervals. */
const JOINED = 10;

export interface Doubt {
  readonly device: string;
  readonly variable: string;
  /** `to` is left out. */
  readonly from: number;
  readonly to: number;
  /** How many values are marked, and their commonest reason. */
  readonly values: number;
  readonly reason: string;
  /** The sum of the doubt about each. */
  readonly weight: number;
  /** The usual time between its device's readings. */
  readonly interval: number;
}

export interface Queue {
  /** The weightiest first. */
  readonly stretches: readonly Doubt[];
  /** How many there are in all. */
  readonly total: number;
  /** False if earlier readings were left unread. */
  readonly isWhole: boolean;
}

type TimedMark = Omit<Mark, 'withheld'> & { readonly time: number };

/** One device's part of a row group. */
interface Digest {
  readonly device: string;
  readonly rows: number;
  readonly interval: number;
  readonly marks: readonly TimedMark[];
}

/**
 * How much a review of one value is worth, from 0 to 1. Only a person can tell whether a sensor has
 * moved. A taught model can be wrong, and a check that withholds a value seldom is.
 */
function doubtOf(mark: TimedMark): number {
  if (mark.reason === TAUGHT) return 0.5;
  if (mark.quality === 'bad') return 0.1;
  return isDeparture(mark) || mark.reason === 'drifting' ? 1 : 0.3;
}

export class ReviewQueue {
  private readonly digests: Digests<Digest[]>;

  /** @param device Default: all of them. */
  constructor(device?: string) {
    this.digests = new Digests(digestsOf, device);
  }

  async read(view: LakeView, filter: TimeRange & { readonly variable?: string }): Promise<Queue> {
    const { variable, from = -Infinity, to = Infinity } = filter;
    const digests: Digest[] = [];
    let rows = 0;
    for await (const some of this.digests.read(view, between('time', from, to))) {
      for (const digest of some) digests.push(digest);
      if ((rows += sum(some.map((digest) => digest.rows))) >= MOST_ROWS) break;
    }
    const all = [...groupBy(digests, ({ device }) => device)].flatMap(([device, parts]) => {
      const { interval } = parts.reduce((a, b) => (b.rows > a.rows ? b : a));
      const marks = parts
        .flatMap((digest) => digest.marks)
        .filter(({ time }) => time >= from && time < to)
        .sort((a, b) => a.time - b.time);
      return [...groupBy(marks, (mark) => mark.variable)].flatMap(([name, same]) =>
        name === (variable ?? name) ? stretchesOf(device, same, interval) : [],
      );
    });
    all.sort((a, b) => b.weight - a.weight || a.from - b.from);
    const isWhole = rows < MOST_ROWS;
    return { stretches: all.slice(0, MOST_STRETCHES), total: all.length, isWhole };
  }
}

function stretchesOf(device: string, marks: readonly TimedMark[], interval: number): Doubt[] {
  const runs: TimedMark[][] = [];
  for (const [i, mark] of marks.entries()) {
    if (i === 0 || mark.time - marks[i - 1].time > JOINED * interval) runs.push([]);
    runs[runs.length - 1].push(mark);
  }
  return runs.map((run) => ({
    ...{ device, variable: run[0].variable, from: run[0].time, to: run[run.length - 1].time + 1 },
    interval,
    values: run.length,
    reason: commonest(run.map(({ reason }) => reason)) as string,
    weight: sum(run.map(doubtOf)),
  }));
}

function digestsOf(all: readonly Resolved[]): Digest[] {
  return [...groupBy(all, ({ row }) => row.device)].flatMap(([device, rows]) => {
    if (device === null) return [];
    const times = rows.map(({ row }) => row.time).sort((a, b) => a - b);
    const marks = rows.flatMap(({ row: { time }, raw, marks: held }) =>
      held
        .filter(
          (mark) => mark.reason !== FLAGGED && typeof valueIn(raw, mark.variable) === 'number',
        )
        .map(({ variable, quality, reason }) => ({ variable, quality, reason, time })),
    );
    return { device, rows: rows.length, interval: medianStep(times) ?? 0, marks };
  });
}
