/** Sums up one sensor's clean values, an interval at a time. */
import type { Variable } from '../config/variables.js';
import { significant } from '../maths/numbers.js';
import type { Value } from '../model/values.js';
import { Pace, type Rhythm } from './rhythm.js';

/** A counter that falls below this share of its total has been reset. A smaller fall is jitter. */
const RESET = 0.9;
const RADIANS = Math.PI / 180;

/** What the variable's own column has. */
export type Figure = 'mean' | 'sum' | 'increase' | 'direction' | 'share' | 'commonest';

const FIGURES = {
  numeric: 'mean',
  counter: 'increase',
  angle: 'direction',
  binary: 'share',
  ordinal: 'commonest',
  nominal: 'commonest',
} as const;

export function figureOf({ type }: Pick<Variable, 'type'>, isSummed: boolean): Figure {
  return isSummed ? 'sum' : FIGURES[type];
}

export interface Summary {
  readonly figure: Value;
  readonly min: number | null;
  readonly max: number | null;
  readonly count: number;
  /** The share of the expected values that were usable. */
  readonly coverage: number;
}

export const NOTHING: Summary = { figure: null, min: null, max: null, count: 0, coverage: 0 };

/** Of the values in one interval. */
class Sums {
  count = 0;
  /** The milliseconds that the values stand for. */
  covered = 0;
  weight = 0;
  /** Weighted. For angles this has their sines, and `north` their cosines. */
  total = 0;
  north = 0;
  increase = 0;
  min = Infinity;
  max = -Infinity;
  texts?: Map<string, number>;
}

export class Summariser {
  private readonly pace: Pace;
  /** Whether a value counts by how long it stood. */
  private readonly isTimed: boolean;
  /** The last value, from when it has yet to be counted, and until when it stands at most. */
  private held: Value = null;
  private heldFrom = 0;
  private heldUntil = 0;
  private lastTotal = NaN;
  private sums = new Sums();

  constructor(
    private readonly figure: Figure,
    private readonly rhythm: Rhythm,
  ) {
    this.pace = new Pace(rhythm.usual);
    this.isTimed =
      figure === 'share' || (rhythm.isOnChange && figure !== 'sum' && figure !== 'increase');
  }

  /** @param value Null for one that is withheld. */
  add(time: number, value: Value): void {
    const { sums, rhythm, pace } = this;
    pace.add(time);
    this.holdUntil(time);
    this.held = value;
    this.heldFrom = time;
    this.heldUntil = time + (rhythm.isOnChange ? rhythm.longestHold : 1.5 * (pace.usual ?? 0));
    if (value === null) return;
    sums.count++;
    if (!rhythm.isOnChange) sums.covered += pace.usual ?? Infinity;
    // A trace of weight gives a figure to a value that has had no time to stand.
    this.weigh(value, this.isTimed ? 1e-9 : 1);
    if (this.figure !== 'increase') return;
    const total = Number(value);
    if (total < RESET * this.lastTotal) this.lastTotal = 0;
    if (total > this.lastTotal) sums.increase += total - this.lastTotal;
    if (!(total < this.lastTotal)) this.lastTotal = total;
  }

  /** @param known Until when anything is known, which in the last interval is before its end. */
  close(length: number, known: number): Summary {
    this.holdUntil(known);
    const { weight, min, max, count, covered } = this.sums;
    const isAtRest = weight === 0 && covered > 0;
    const summary = {
      figure: isAtRest ? 0 : this.figureOf(),
      count,
      coverage: significant(Math.min(covered / length, 1), 4),
      min: min <= max ? min : null,
      max: min <= max ? max : null,
    };
    this.sums = new Sums();
    return weight > 0 || isAtRest ? summary : NOTHING;
  }

  private holdUntil(time: number): void {
    const stood = Math.min(time, this.heldUntil) - this.heldFrom;
    if (this.held === null || !(stood > 0)) return;
    this.heldFrom = time;
    if (this.rhythm.isOnChange) this.sums.covered += stood;
    if (this.isTimed && (this.rhythm.isOnChange || this.sums.count > 0))
      this.weigh(this.held, stood);
  }

  private weigh(value: NonNullable<Value>, weight: number): void {
    const { sums } = this;
    sums.weight += weight;
    if (typeof value === 'string')
      return void (sums.texts ??= new Map()).set(value, (sums.texts.get(value) ?? 0) + weight);
    const number = Number(value);
    sums.min = Math.min(sums.min, number);
    sums.max = Math.max(sums.max, number);
    sums.total += weight * (this.figure === 'direction' ? Math.sin(number * RADIANS) : number);
    if (this.figure === 'direction') sums.north += weight * Math.cos(number * RADIANS);
  }

  /** Rounding takes off the arithmetic's noise. */
  private figureOf(): Value {
    const { total, north, weight, increase, texts } = this.sums;
    switch (this.figure) {
      case 'commonest':
        return texts ? [...texts].reduce((a, b) => (b[1] > a[1] ? b : a))[0] : null;
      case 'direction':
        // Directions that cancel have no mean.
        return Math.hypot(total, north) < 1e-9 * weight
          ? null
          : Number(((Math.atan2(total, north) / RADIANS + 360) % 360).toFixed(9)) % 360;
      case 'increase':
        return significant(increase, 10);
      case 'share':
        return Number((total / weight).toFixed(9));
      default:
        return significant(this.figure === 'sum' ? total : total / weight, 12);
    }
  }
}
