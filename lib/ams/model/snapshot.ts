import type { Config } from '../../config/config.js';
import type { Axis } from './axes.js';
import type { Categories } from './categories.js';
import type { Histogram } from '../../maths/histogram.js';
import { emptyMoments, type Moments } from '../../maths/moments.js';
import type { Row } from '../../maths/sample.js';

export type GateSetup = Pick<Config, 'partitions' | 'variables' | 'gate'>;

/** What is known of the readings that one partition stored. */
export interface Cluster {
  readonly name: string;
  readonly moments: Moments;
  readonly categories: Categories;
  /** Kept by the paper profile only, for Eq. 3. */
  readonly sample: Row[];
}

export function emptyCluster(name: string, axes: number): Cluster {
  return { name, moments: emptyMoments(axes), categories: new Map(), sample: [] };
}

/** `level` compares a reading with the fleet, `step` with its device's past; `total` is both. */
export const SCORES = ['level', 'step', 'total'] as const;
export type ByScore<T> = Readonly<Record<(typeof SCORES)[number], T>>;

export function byScore<T>(make: (kind: (typeof SCORES)[number]) => T): ByScore<T> {
  return { level: make('level'), step: make('step'), total: make('total') };
}

/** A value of a variable that has no axis yet. */
export interface Draw {
  readonly ticket: number;
  readonly value: number;
}

/** A run of exchanges in which at least half of the readings were outliers. */
export interface Upheaval {
  readonly exchanges: number;
  readonly judged: number;
  readonly outliers: number;
  readonly sample: Row[];
}

/** One of a bounded sample of the devices that reported lately. */
export interface Witness {
  /** A hash of the device's name. */
  readonly ticket: number;
  /** The exchange in which it last reported. */
  readonly heard: number;
  /** Whether at least half of its readings were outliers then. */
  readonly disturbed: boolean;
  /** The last exchange in which it was more unusual than it used to be, if any. */
  readonly strained: number | null;
}

/** Everything that a gate needs to judge and route. Treat it as opaque, and never change it. */
export interface Snapshot {
  /** How many exchanges have brought it news. */
  readonly exchanges: number;
  readonly adoptions: number;
  readonly axes: readonly Axis[];
  readonly basis: number;
  /** The number of axes that scores are calibrated for. */
  readonly dimension: number;
  /** For each axis, the share of what is remembered that was learned before it went missing. */
  readonly freshness: readonly number[];
  /** For each axis, how much it drifted in a warm-up after which nothing is learned. */
  readonly wander: readonly number[];
  /** For each axis, variance added to the overall one, for devices that differ and values that travel. */
  readonly leeway: readonly number[];
  readonly clusters: readonly Cluster[];
  readonly categories: Categories;
  /** Of the changes from one reading of a device to its next. */
  readonly steps: Moments;
  readonly scores: ByScore<Histogram>;
  /** Whether `scores` are the paper profile's, which are on another scale. */
  readonly paper: boolean;
  readonly newcomers: Map<string, Draw[]>;
  readonly witnesses: readonly Witness[];
  readonly upheaval: Upheaval | null;
}

/** What one gate learned since its last delta. Deltas merge in any order. */
export interface Delta {
  readonly basis: number;
  readonly paper: boolean;
  judged: number;
  outliers: number;
  /** For each axis, how many accepted readings had it. */
  readonly seen: number[];
  readonly clusters: Cluster[];
  readonly categories: Categories;
  readonly steps: Moments;
  /** How many scores fell in each bin of their histogram. */
  readonly scores: ByScore<Map<number, number>>;
  readonly newcomers: Map<string, Draw[]>;
  /** By a hash of the device's name: its outliers less its other readings. */
  readonly devices: Map<number, number>;
  /** Likewise, for a device that was strained, in how many readings. */
  readonly strains: Map<number, number>;
  readonly outlierSample: Row[];
}

export function emptyDelta(
  { basis, axes }: Pick<Snapshot, 'basis' | 'axes'>,
  paper: boolean,
): Delta {
  return {
    basis,
    paper,
    judged: 0,
    outliers: 0,
    seen: axes.map(() => 0),
    clusters: [],
    categories: new Map(),
    steps: emptyMoments(axes.length),
    scores: byScore(() => new Map<number, number>()),
    newcomers: new Map(),
    devices: new Map(),
    strains: new Map(),
    outlierSample: [],
  };
}

/** Bounds on what is kept, such that 100 partitions of 32 variables fit one DynamoDB item. */
export interface Room {
  readonly labels: number;
  readonly clusterLabels: number;
  readonly clusterRows: number;
  readonly outlierRows: number;
  readonly draws: number;
  readonly devices: number;
}

export function roomFor({ partitions, variables, gate }: GateSetup): Room {
  const share = (budget: number, most: number, holders = 1): number =>
    Math.max(1, Math.min(most, Math.floor(budget / holders / variables.length)));
  const labelled = variables.filter(({ type }) => type === 'nominal' || type === 'binary').length;
  const labels = (budget: number, most: number): number =>
    Math.max(1, Math.min(most, Math.floor(budget / Math.max(labelled, 1))));
  return {
    labels: labels(1024, 64),
    clusterLabels: labels(2048 / partitions.length, 32),
    clusterRows: gate.profile === 'paper' ? share(16_384, 64, partitions.length) : 0,
    outlierRows: share(4096, 128),
    draws: Math.min(gate.warmup, share(3200, 200)),
    devices: 64,
  };
}
