import { countUpTo } from '../../maths/numbers.js';
import { findingFor, TAUGHT, type Finding } from '../../model/finding.js';
import { revises, type Revision } from '../../model/revision.js';
import type { Value } from '../../model/values.js';

export type BriefFinding = Pick<Finding, 'variable' | 'quality' | 'reason'>;

/** After this many readings in a row that are no newer than the newest, the device's clock has been set back. */
const MOST_LEFT_OUT = 20;

/** One sensor's numbers, in time order. */
export class Column {
  readonly times: number[] = [];
  readonly values: number[] = [];
  /** The checks' finding on each. A model never sees a model's findings. */
  readonly findings: (Omit<BriefFinding, 'variable'> | null)[] = [];
  /** The number of each one's reading, by which the values that a device sent together are matched. */
  readonly rows: number[] = [];

  constructor(readonly name: string) {}

  /** How many of its values are no later than that. */
  countUpTo(time: number): number {
    return countUpTo(this.times, time);
  }

  dropFirst(count: number): void {
    for (const list of [this.times, this.values, this.findings, this.rows]) list.splice(0, count);
  }
}

/** One device's columns. */
export class Columns {
  readonly all: readonly Column[];
  /** How many readings it has taken, and the time of the last. */
  rows = 0;
  newest = -Infinity;
  /** How many in a row it has left out since. */
  private leftOut = 0;

  constructor(names: readonly string[]) {
    this.all = names.map((name) => new Column(name));
  }

  /** Whether the device's time has gone back for good, as after one wild time, so that it needs new columns. */
  get needsRestart(): boolean {
    return this.leftOut >= MOST_LEFT_OUT;
  }

  /**
   * @param places Of each column's value among `values`.
   * @returns False for a reading that is no newer than the last, which is left out.
   */
  add(
    time: number,
    values: readonly Value[],
    places: readonly number[],
    findings: readonly BriefFinding[],
  ): boolean {
    this.leftOut = time > this.newest ? 0 : this.leftOut + 1;
    if (this.leftOut > 0) return false;
    for (let i = 0; i < places.length; i++) {
      const [column, value] = [this.all[i], values[places[i]]];
      if (typeof value !== 'number') continue;
      const finding = findingFor(findings, column);
      column.rows.push(this.rows);
      column.times.push(time);
      column.values.push(value);
      column.findings.push(finding?.reason === TAUGHT ? null : finding);
    }
    this.rows++;
    this.newest = time;
    return true;
  }

  revise(revision: Revision): void {
    const column = this.all.find(({ name }) => name === revision.variable);
    if (!column) return;
    const { times, findings } = column;
    for (let i = column.countUpTo(revision.last) - 1; times[i] >= revision.first; i--)
      if (revises(revision, times[i], findings[i]?.reason)) findings[i] = revision.finding;
  }
}
