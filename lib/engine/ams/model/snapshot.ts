import type { Peer } from '../../peer.js';
import type { Histogram } from '../../../maths/histogram.js';
import { emptyMoments, type Moments } from '../../../maths/moments.js';
import type { Row } from '../../../maths/sample.js';
import type { Axis } from './axes.js';
import type { Categories } from './categories.js';

/** What is known of the readings that one partition stored. */
export interface Cluster {
  readonly name: string;
  readonly moments: Moments;
  readonly categories: Categories;
  /** Empty, except under the `paper` profile. */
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

/** For each kind of score, how many fell in each bin of its histogram. */
export type ScoreCounts = ByScore<Map<number, number>>;

export function noScores(): ScoreCounts {
  return byScore(() => new Map<number, number>());
}

/** A value of a variable that has no axis yet. */
export interface SampledValue {
  /** Random; see `trimSample`. */
  readonly key: number;
  readonly value: number;
}

/** What may become a new regime: a run of exchanges in which at least half of the readings were outliers. */
export interface RegimeCandidate {
  readonly exchanges: number;
  readonly judged: number;
  readonly outliers: number;
  readonly sample: Row[];
}

/** One of a bounded sample of the devices that reported lately. */
export interface SampledDevice {
  /** A hash of the device's name. */
  readonly key: number;
  /** The exchange in which it last reported. */
  readonly lastHeard: number;
  /** Whether at least half of its readings were outliers then. */
  readonly mostlyOutliers: boolean;
  /** The last exchange in which it was drifting away from the fleet, if any. */
  readonly lastDrifted: number | null;
}

/** A device's stay far from the fleet, from which it came straight back. */
export interface Excursion {
  /** Its last reading there. */
  readonly z: Float64Array;
  readonly since: number;
  readonly until: number;
}

/** A place that excursions have gone to. */
export interface RareState {
  readonly z: Float64Array;
  /** On how many separate occasions, and when the last one ended. */
  readonly visits: number;
  readonly until: number;
}

/** Everything that a gate needs to judge and route. Treat it as opaque, and never change it. */
export interface Snapshot {
  /** How many exchanges have had anything to merge. */
  readonly exchanges: number;
  /** How many new regimes have been adopted. */
  readonly adoptions: number;
  readonly axes: readonly Axis[];
  /** Identifies the axes; see `basisOf`. */
  readonly basis: number;
  /** The number of axes that scores are calibrated for. */
  readonly dimension: number;
  /** For each axis, 1 while its values come. It fades to 0 with the statistics while they are missing. */
  readonly freshness: readonly number[];
  /** For each axis, how much it drifted during the warm-up. 0 unless the profile was `frozen`. */
  readonly warmUpDrift: readonly number[];
  /** For each axis, variance added to the overall one, for devices that sit apart and values that move smoothly. */
  readonly extraVariance: readonly number[];
  readonly clusters: readonly Cluster[];
  readonly categories: Categories;
  /** Of the changes from one reading of a device to its next. */
  readonly steps: Moments;
  readonly scores: ByScore<Histogram>;
  /**
   * Whether it was fitted for the scheme as published, which judges each vector alone, takes variables
   * for independent and forgets nothing. Its scores have another scale, so this outlasts a change of profile.
   */
  readonly paper: boolean;
  /** A sample of the values of each variable that has no axis yet, by its `sampleName`. */
  readonly newVariables: Map<string, SampledValue[]>;
  readonly sampledDevices: readonly SampledDevice[];
  readonly regimeCandidate: RegimeCandidate | null;
  /** A sample of each group's devices, for the learned checks. */
  readonly peers: readonly Peer[];
  /** The one that was visited last comes first. */
  readonly rareStates: readonly RareState[];
}

/** What one gate learned since its last delta. Deltas merge in any order. */
export interface Delta {
  /** These two are from the snapshot that the gate used. A delta merges only into a snapshot that has the same. */
  readonly basis: number;
  readonly paper: boolean;
  judged: number;
  outliers: number;
  /** For each axis, how many accepted readings had it. */
  readonly seen: number[];
  readonly clusters: Cluster[];
  readonly categories: Categories;
  readonly steps: Moments;
  readonly scores: ScoreCounts;
  readonly newVariables: Map<string, SampledValue[]>;
  /** By a hash of the device's name: its outliers less its other readings. */
  readonly devices: Map<number, number>;
  /** By the same hash: in how many readings the device was drifting away from the fleet. */
  readonly drifting: Map<number, number>;
  readonly outlierSample: Row[];
  readonly peers: Peer[];
  readonly excursions: Excursion[];
}

export function emptyDelta({ basis, axes, paper }: Snapshot): Delta {
  return {
    basis,
    paper,
    judged: 0,
    outliers: 0,
    seen: axes.map(() => 0),
    clusters: [],
    categories: new Map(),
    steps: emptyMoments(axes.length),
    scores: noScores(),
    newVariables: new Map(),
    devices: new Map(),
    drifting: new Map(),
    outlierSample: [],
    peers: [],
    excursions: [],
  };
}
