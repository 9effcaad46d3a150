import type { Expectation } from './gaussian.js';
import type { DeviceHistory } from './history.js';
import { variance } from './moments.js';
import { clamp } from './numbers.js';
import type { Point } from './point.js';
import type { Population } from './population.js';
import type { Snapshot } from './snapshot.js';

const UNIT = 4096;

/** Judges a point by how far it is from where its device was. */
export class StepModel {
  private readonly jump: number[];
  private readonly variances: number[];

  constructor(
    population: Population,
    private readonly snapshot: Pick<Snapshot, 'steps' | 'basis'>,
  ) {
    this.jump = population.variances.map(() => 0);
    this.variances = population.variances.map(
      (overall, j) => variance(snapshot.steps, j) + 0.01 * overall,
    );
  }

  /** NaN for a device with no past. */
  score({ z }: Point, _time: number | null, history: DeviceHistory): number {
    if (history.basis !== this.snapshot.basis || history.track.length === 0) return NaN;
    let total = 0;
    for (let j = 0; j < z.length; j++) {
      const a = z[j] - history.track[2 * j] / UNIT;
      const b = z[j] - history.track[2 * j + 1] / UNIT;
      this.jump[j] = Number.isNaN(a) ? 0 : Math.abs(a) < Math.abs(b) ? a : b;
      total += this.jump[j] ** 2 / this.variances[j];
    }
    return total;
  }

  /** Of the point last scored, what the model learns from. */
  lesson(): number[] {
    return this.jump.slice();
  }

  /** Of the point last scored. */
  expectations({ z }: Point): Expectation[] {
    return this.jump.map((jump, axis) => ({
      axis,
      mean: z[axis] - jump,
      deviation: Math.sqrt(this.variances[axis]),
    }));
  }

  /** Moves the history on to the point last scored. */
  advance({ z }: Point, time: number | null, history: DeviceHistory): void {
    const fresh = history.basis !== this.snapshot.basis || history.track.length === 0;
    if (fresh) history.track = new Array<number>(2 * z.length).fill(0);
    history.basis = this.snapshot.basis;
    history.time = time;
    for (let j = 0; j < z.length; j++) {
      if (Number.isNaN(z[j])) continue;
      const now = Math.round(clamp(z[j], -2e5, 2e5) * UNIT);
      history.track[2 * j + 1] = fresh ? now : history.track[2 * j];
      history.track[2 * j] = now;
    }
  }
}
