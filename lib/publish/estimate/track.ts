/** One sensor's values on nearly even steps, and on a scale on which their errors are alike. */
import { clamp, medianStep, quantile, sorted } from '../../maths/numbers.js';

/** An outage gets a step for each reading that it lacks, up to this many. */
const MOST_ADDED = 400;

/** A device's times, with steps added where readings are absent. */
export interface Steps {
  readonly times: Float64Array;
  /** The place among them of each time that was given. */
  readonly places: Int32Array;
  readonly interval: number;
}

export function stepsOf(given: readonly number[]): Steps {
  const interval = medianStep(given) ?? 1;
  const times: number[] = [];
  const places = Int32Array.from(given, (time, i) => {
    const span = time - given[i - 1];
    const parts = Math.min(Math.round(span / interval), MOST_ADDED);
    for (let part = 1; part < parts; part++) times.push(time - span + (span * part) / parts);
    return times.push(time) - 1;
  });
  return { times: Float64Array.from(times), places, interval };
}

export class Track {
  /** NaN where there is none. */
  readonly known: Float64Array;
  readonly count: number;
  /** The best guess so far at every step. */
  filled: Float64Array;
  /** The least and the greatest of its values. No estimate goes beyond them. */
  private readonly range: readonly [number, number];
  private readonly isRooted: boolean;
  private readonly centre: number;
  private readonly spread: number;

  /** @param given One for each time that `steps` was given, and at least one that is a number. */
  constructor(
    readonly steps: Steps,
    given: readonly number[],
    private readonly isAngle: boolean,
  ) {
    const values = isAngle ? unwound(given) : given;
    const ascending = sorted(values);
    const [low, middle, high] = [0.02, 0.5, 0.98].map((share) => quantile(ascending, share));
    // A concentration or a flow varies more when it is high, and its square root varies evenly.
    this.isRooted =
      !isAngle && ascending[0] >= 0 && high - middle > 2 * (middle - low) && high > 3 * middle;
    this.centre = this.rooted(middle);
    this.spread =
      (this.rooted(high) - this.rooted(low)) / 4 ||
      (ascending[ascending.length - 1] - ascending[0]) / 4 ||
      1;
    this.count = ascending.length;
    this.known = new Float64Array(steps.times.length).fill(NaN);
    values.forEach(
      (value, i) =>
        (this.known[steps.places[i]] = (this.rooted(value) - this.centre) / this.spread),
    );
    this.filled = straightLines(steps.times, this.known);
    this.range = [ascending[0], ascending[ascending.length - 1]];
  }

  /** From this scale back to the sensor's unit. */
  valueOf(scaled: number): number {
    const value = scaled * this.spread + this.centre;
    return clamp(this.isRooted ? Math.max(value, 0) ** 2 : value, this.range[0], this.range[1]);
  }

  /** Like `valueOf`, with an angle between 0 and 360. */
  shown(scaled: number): number {
    return this.isAngle ? ((this.valueOf(scaled) % 360) + 360) % 360 : this.valueOf(scaled);
  }

  /** Errors at this level are expected to be in proportion to this. */
  errorScale(scaled: number): number {
    return this.isRooted ? Math.max(scaled * this.spread + this.centre, this.spread / 2) : 1;
  }

  private rooted(value: number): number {
    return this.isRooted ? Math.sqrt(value) : value;
  }
}

/** Adds whole turns, so that each angle is within half a turn of the one before. */
function unwound(angles: readonly number[]): number[] {
  let last = NaN;
  return angles.map((angle) =>
    Number.isNaN(angle) ? NaN : (last = angle + 360 * (Math.round((last - angle) / 360) || 0)),
  );
}

/** Calls `visit` with the first place of each run of NaN, and the first place after it. */
function forEachGap(known: Float64Array, visit: (first: number, end: number) => void): void {
  for (let first = 0; first < known.length; first++) {
    let end = first;
    while (end < known.length && Number.isNaN(known[end])) end++;
    if (end > first) visit(first, end);
    first = end;
  }
}

/** Linear interpolation. Before the first value and after the last, that value is held. */
export function straightLines(times: Float64Array, known: Float64Array): Float64Array {
  const lines = known.slice();
  forEachGap(known, (first, end) => {
    const [a, b] = [first > 0 ? first - 1 : end, end < known.length ? end : first - 1];
    const slope = (known[b] - known[a]) / (times[b] - times[a] || 1);
    for (let i = first; i < end; i++) lines[i] = known[a] + slope * (times[i] - times[a]);
  });
  return lines;
}

/** For each missing value, how many steps it is from what is known, where two sides count for more than one. */
export function distances(known: Float64Array): Float64Array {
  const all = new Float64Array(known.length);
  forEachGap(known, (first, end) => {
    for (let i = first; i < end; i++)
      all[i] =
        1 / ((first > 0 ? 1 / (i - first + 1) : 0) + (end < known.length ? 1 / (end - i) : 0));
  });
  return all;
}
