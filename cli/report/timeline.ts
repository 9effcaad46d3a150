import { chunks } from '../../lib/collections.js';
import type { Decision } from '../../lib/run/replay.js';
import { badValues, enforced } from './enforced.js';

/** Even, so that they merge in pairs. */
const MAX_PERIODS = 160;
const FIRST_LENGTH = 50;

const NONE = { from: 0, to: 0, accepted: 0, rejected: 0, invalid: 0, partial: 0 };

/** Verdicts by stretch of rows. Stretches double in length whenever there would be too many. */
export class Timeline {
  periods: (typeof NONE)[] = [];
  private length = FIRST_LENGTH;
  private rows = 0;

  add({ verdict }: Decision): void {
    if (this.rows === this.length * MAX_PERIODS) this.halve();
    if (this.rows % this.length === 0) this.periods.push({ ...NONE, from: this.rows });
    const period = this.periods[this.periods.length - 1];
    period.to = ++this.rows;
    period[enforced(verdict)]++;
    if (badValues(verdict).length > 0) period.partial++;
  }

  private halve(): void {
    this.length *= 2;
    this.periods = chunks(this.periods, 2).map(([a, b]) => ({
      from: a.from,
      to: b.to,
      accepted: a.accepted + b.accepted,
      rejected: a.rejected + b.rejected,
      invalid: a.invalid + b.invalid,
      partial: a.partial + b.partial,
    }));
  }
}
