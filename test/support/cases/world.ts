import { seededRandom, type Random } from '../../../lib/maths/random.js';
import { normal } from '../normals.js';
import type { Bounds } from './bounds.js';
import type { Label, LabelledStream } from './measure.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A midnight, in UTC. */
const ORIGIN = Date.UTC(2026, 3, 6);

/** A reading in the making. A value that has no label is not counted. */
export interface Sample {
  readonly device: string;
  readonly time: number;
  readonly values: Record<string, number | null>;
  labels: Record<string, Label>;
}

/** What is wrong with one sensor, and which incident must say so. */
export interface Fault {
  readonly device: string;
  /** Null for the whole device. */
  readonly variable: string | null;
  readonly from: number;
  /** When the sensor recovers, if it does. */
  readonly until?: number;
  readonly kinds: readonly string[];
  readonly withinHours: number;
}

export interface Situation extends Pick<LabelledStream, 'variables' | 'warmup'> {
  /** In order of arrival. */
  readonly samples: readonly Sample[];
  readonly bounds: Bounds;
  /** Null where every sensor is sound. Left out where no single incident is called for. */
  readonly fault?: Fault | null;
}

export type Situations = Record<string, (world: World) => Situation>;

export interface Schedule {
  readonly from?: number;
  readonly to?: number;
  readonly interval?: number;
}

/** The chance behind one case, and the numbers that all its devices share. Times are in milliseconds. */
export class World {
  readonly start = ORIGIN;
  readonly end = ORIGIN + 6 * DAY;
  readonly interval: number;
  readonly fleetSize: number;
  /** Multiplies every sensor's noise. */
  readonly noisiness: number;
  /** The smallest change that a thermometer or a hygrometer reports. */
  readonly resolution: number;
  /** When the situation sets in: at any hour of the fourth day. */
  readonly onset: number;
  private readonly random: Random;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    this.interval = this.pick([8, 10, 12, 15]) * MINUTE;
    this.fleetSize = this.integer(8, 13);
    this.noisiness = this.between(0.7, 1.4);
    this.resolution = this.pick([0.01, 0.05, 0.1]);
    this.onset = ORIGIN + 3 * DAY + this.interval * this.integer(0, DAY / this.interval - 1);
  }

  between(low: number, high: number) {
    return low + (high - low) * this.random();
  }

  /** Either end may come up. */
  integer(low: number, high: number) {
    return Math.floor(this.between(low, high + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)];
  }

  chance(probability: number) {
    return this.random() < probability;
  }

  noise(deviation: number) {
    return deviation * this.noisiness * normal(this.random);
  }

  /** A value that wanders about zero, and forgets where it was over the time `memory`. */
  wander(deviation: number, memory: number) {
    let [value, last] = [0, -Infinity];
    return (time: number) => {
      const kept = Math.exp((last - time) / memory);
      last = time;
      return (value = kept * value + Math.sqrt(1 - kept ** 2) * this.noise(deviation));
    };
  }

  /** A device's samples, all labelled good. */
  record(
    device: string,
    measure: (time: number) => Sample['values'],
    { from = this.start, to = this.end, interval = this.interval }: Schedule = {},
  ): Sample[] {
    return Array.from({ length: Math.ceil((to - from) / interval) }, (_, i) => {
      const time = from + i * interval;
      const values = measure(time);
      const labels = Object.fromEntries(Object.keys(values).map((name) => [name, 'good' as const]));
      return { device, time, values, labels };
    });
  }

  /** A fault from the onset, whose incident may take the time of so many readings to open. */
  fault(device: string, variable: string | null, kinds: string[], readings: number): Fault {
    const withinHours = (readings * this.interval) / HOUR;
    return { device, variable, from: this.onset, kinds, withinHours };
  }
}

export const several = <T>(count: number, make: (i: number) => T) =>
  Array.from({ length: count }, (_, i) => make(i));

export const rounded = (value: number, resolution: number) =>
  Number((Math.round(value / resolution) * resolution).toFixed(4));

/** From −1 before dawn to 1 in the afternoon. */
export const dailyCycle = (time: number) => Math.cos((2 * Math.PI * (time - 15 * HOUR)) / DAY);

export const inTimeOrder = (devices: Sample[][]) => devices.flat().sort((a, b) => a.time - b.time);

export const between = (samples: Sample[], from: number, to = Infinity) =>
  samples.filter(({ time }) => time >= from && time < to);

/** Replaces one variable's values, and gives them a label. */
export function alter(
  samples: readonly Sample[],
  variable: string,
  label: Label,
  change: (value: number, time: number) => number | null = (value) => value,
) {
  for (const { values, labels, time } of samples) {
    values[variable] = change(Number(values[variable]), time);
    labels[variable] = label;
  }
}

export function uncounted(samples: Sample[]) {
  for (const sample of samples) sample.labels = {};
  return samples;
}
