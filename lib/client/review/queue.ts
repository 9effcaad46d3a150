/** The stretches of marked values that nobody has looked at, by how much a person's word on them is worth. */
import { commonest, groupBy } from '../../collections.js';
import { medianStep, sum } from '../../maths/numbers.js';
import { isDeparture, TAUGHT } from '../../model/finding.js';
import type { Mark } from '../../model/mark.js';
import { FLAGGED, type Resolved } from '../../model/resolve.js';
import { valueIn } from '../../model/row.js';
import { between } from '../../store/lake/filter.js';
import type { LakeView } from '../../store/lake/view.js';
import { Digests } from './digests.js';

/** A queue is made from about this many of the latest readings. */
const MOST_ROWS = 1_000_000;
const MOST_STRETCHES = 200;

/** Marked values are one stretch while they are within this many of their device's usual intervals. */
const JOINED = 10;

export interface QueueFilter {
  readonly variable?: string;
  readonly from?: number;
  readonly to?: number;
}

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

/** One device's part of a row group. */
interface Digest {
  readonly device: string;
  readonly rows: number;
  readonly interval: number;
  readonly marks: readonly (Mark & { readonly time: number })[];
}

/** Only a person can settle a sensor that has moved. A model can be wrong, and the checks seldom are when they withhold. */
function doubtOf(mark: Mark): number {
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

  async read(
    view: LakeView,
    { variable, from = -Infinity, to = Infinity }: QueueFilter,
  ): Promise<Queue> {
    const digests: Digest[] = [];
    let rows = 0;
    for await (const some of this.digests.read(view, between('time', from, to))) {
      for (const own of some) digests.push(own);
      if ((rows += sum(some.map((own) => own.rows))) >= MOST_ROWS) break;
    }
    const all = [...groupBy(digests, ({ device }) => device)].flatMap(([device, own]) => {
      const { interval } = own.reduce((a, b) => (b.rows > a.rows ? b : a));
      const marks = own
        .flatMap((digest) => digest.marks)
        .filter(
          (mark) =>
            mark.time >= from && mark.time < to && mark.variable === (variable ?? mark.variable),
        )
        .sort((a, b) => a.time - b.time);
      return [...groupBy(marks, (mark) => mark.variable).values()].flatMap((same) =>
        stretchesOf(device, same, interval),
      );
    });
    all.sort((a, b) => b.weight - a.weight || a.from - b.from);
    return {
      stretches: all.slice(0, MOST_STRETCHES),
      total: all.length,
      isWhole: rows < MOST_ROWS,
    };
  }
}

function stretchesOf(device: string, marks: Digest['marks'], interval: number): Doubt[] {
  let stretch = 0;
  const numbered = marks.map((mark, i) => ({
    mark,
    stretch: mark.time - marks[i - 1]?.time > JOINED * interval ? ++stretch : stretch,
  }));
  return [...groupBy(numbered, (own) => own.stretch).values()].map((members) => {
    const own = members.map(({ mark }) => mark);
    return {
      ...{ device, variable: own[0].variable, from: own[0].time, to: own[own.length - 1].time + 1 },
      interval,
      values: own.length,
      reason: commonest(own.map(({ reason }) => reason)) as string,
      weight: sum(own.map(doubtOf)),
    };
  });
}

function digestsOf(rows: readonly Resolved[]): Digest[] {
  return [...groupBy(rows, ({ row }) => row.device)].flatMap(([device, own]) => {
    if (device === null) return [];
    const times = own.map(({ row }) => row.time).sort((a, b) => a - b);
    const marks = own.flatMap(({ row: { time }, raw, marks: held }) =>
      held
        .filter(
          ({ variable, reason }) =>
            reason !== FLAGGED && typeof valueIn(raw, variable) === 'number',
        )
        .map(({ variable, quality, reason, withheld }) => ({
          variable,
          quality,
          reason,
          withheld,
          time,
        })),
    );
    return { device, rows: own.length, interval: medianStep(times) ?? 0, marks };
  });
}
