import { groupBy } from '../../../collections.js';
import type { Reading } from '../../../model/reading.js';
import { kMeans, nearest } from '../../../maths/kmeans.js';
import { addVector, cell } from '../../../maths/moments.js';
import { sum, trim } from '../../../maths/numbers.js';
import { seededRandom } from '../../../maths/random.js';
import { trimSample } from '../../../maths/sample.js';
import { WARM_UP } from '../../parameters/warm-up.js';
import type { GateSetup } from '../../setup.js';
import { boundCategories, commonestFirst, type Categories } from '../model/categories.js';
import { matchPartitions } from '../model/match-partitions.js';
import { Model } from '../model/model.js';
import { Standardiser, type Point } from '../model/point.js';
import { sizeLimits } from '../model/size-limits.js';
import { emptyCluster, type Snapshot } from '../model/snapshot.js';
import type { Mixture } from '../scoring/mixture.js';

/** k-means sees about this many readings at most, and this many labels of a variable. */
const CLUSTERED = 4000;
const CLUSTERED_LABELS = 8;

type Partitions = Pick<Snapshot, 'clusters' | 'categories'>;

/** One reading of the warm-up. */
export interface Member {
  readonly reading: Reading;
  readonly point: Point;
  readonly fold: number;
  /** `point.z` with the expected value of each missing axis, and the variance about it. */
  readonly filled: Float64Array;
  readonly missingVariance: Map<number, number>;
  cluster: number;
  /** Its score under a model that was fitted without it. */
  level: number;
}

/** Finds the core of the first readings, which is what is left without the most unusual, and divides it among the partitions. */
export class WarmUp {
  private readonly standardiser: Standardiser;
  private readonly members: Member[];
  private readonly categories: Categories;
  private readonly centresTrimmed: number;
  private core: Member[];
  /** Fewer than the partitions if there are too few distinct points. */
  private clusterCount = 1;

  /** @param blank The snapshot that is being fitted, as yet without partitions. */
  constructor(
    private readonly setup: GateSetup,
    private readonly blank: Snapshot,
    readings: readonly Reading[],
  ) {
    const standardiser = (this.standardiser = new Standardiser(setup.variables, blank.axes));
    this.members = readings
      .map((reading, i): Member => {
        const point = standardiser.locate(reading.values);
        const filled = point.z.map((z) => z || 0);
        const fold = i % WARM_UP.folds;
        return { reading, point, fold, filled, missingVariance: new Map(), cluster: 0, level: 0 };
      })
      .filter(({ point }) => point.known > 0);
    this.categories = this.countLabels(this.members, sizeLimits(setup).labels);

    const devices = establishedDevices(this.members.map(({ reading }) => reading));
    const known = new Set(devices.flat());
    const groups = devices.map((indices) => indices.map((i) => this.members[i]));
    groups.push(this.members.filter((_, i) => !known.has(i)));
    this.centresTrimmed = devices.length > 1 ? 0 : WARM_UP.centresTrimmed;
    const trimmed = (cost: (member: Member) => number): Member[] =>
      groups.flatMap((group) => trim(group, WARM_UP.trimmed, cost));
    this.core = trimmed(({ filled }) => sum(filled.map((z) => z * z)));
    for (let pass = 0; pass < WARM_UP.trimPasses; pass++) {
      const mixture = this.mixtureOf(this.partitions());
      this.core = trimmed(({ point }) => mixture.score(point));
      for (const member of this.members) impute(member, mixture);
    }
    this.cluster();
  }

  /** @param without A fold to leave out. */
  partitions(without?: number): Partitions {
    const limits = sizeLimits(this.setup);
    const included = ({ fold }: Member): boolean => fold !== without;
    const random = seededRandom(this.setup.gate.seed);
    const clusters = this.setup.partitions.slice(0, this.clusterCount).map(({ name }, k) => {
      const members = this.core.filter((member) => member.cluster === k && included(member));
      const { moments } = emptyCluster(name, this.standardiser.axes.length);
      for (const { filled, missingVariance } of members) {
        addVector(moments, filled);
        missingVariance.forEach((spread, axis) => (moments.scatter[cell(axis, axis)] += spread));
      }
      const rows = members.map(({ point }) => ({ key: random() * 2 ** 32, z: point.z }));
      const categories = this.countLabels(members, limits.clusterLabels);
      return { name, moments, categories, sample: trimSample(rows, limits.clusterRows) };
    });
    return { clusters, categories: this.countLabels(this.members.filter(included), limits.labels) };
  }

  /** Sets every member's `level`. In-sample scores would be too low, and the threshold with them. */
  scoreOutOfFold(): readonly Member[] {
    const few = this.core.length < 2 * WARM_UP.folds;
    for (let fold = 0; fold < WARM_UP.folds; fold++) {
      const fitted = { ...this.blank, ...this.partitions(few ? undefined : fold) };
      const mixture = this.mixtureOf(matchPartitions(this.setup, fitted));
      for (const member of this.members) {
        if (member.fold === fold) member.level = mixture.score(member.point);
      }
    }
    return this.members;
  }

  /** Adds to the core every member whose `level` is within a limit, and divides it anew. */
  readmit(limit: number): void {
    const core = new Set(this.core);
    this.core = this.members.filter((member) => member.level <= limit || core.has(member));
    this.cluster();
  }

  private mixtureOf(partitions: Partitions): Mixture {
    return new Model(this.setup, { ...this.blank, ...partitions }).mixture;
  }

  private cluster(): void {
    const { standardiser, setup, core } = this;
    if (core.length === 0) return;
    const common = standardiser.labelled.map(({ variable }) =>
      commonestFirst(this.categories.get(variable.name)).slice(0, CLUSTERED_LABELS),
    );
    const vectors = core.map(({ filled, point }) =>
      Float64Array.from([
        ...filled.map((z, j) => z * Math.sqrt(standardiser.weights[j])),
        ...standardiser.labelled.flatMap(({ weight }, j) =>
          common[j].map((label) => (label === point.labels[j] ? Math.sqrt(weight) : 0)),
        ),
      ]),
    );
    const random = seededRandom(setup.gate.seed);
    const some = vectors.filter(() => random() * vectors.length < CLUSTERED);
    const centres = kMeans(some, setup.partitions.length, this.centresTrimmed, random);
    core.forEach((member, i) => (member.cluster = nearest(centres, vectors[i])));
    this.clusterCount = centres.length;
  }

  private countLabels(members: readonly Member[], most: number): Categories {
    const categories: Categories = new Map();
    for (const { point } of members) this.standardiser.countLabels(categories, point);
    boundCategories(categories, most);
    return categories;
  }
}

/** For each device that sent enough of the readings to be judged by itself, their indices. */
export function establishedDevices(readings: readonly Reading[]): number[][] {
  const devices = groupBy(readings.keys(), (i) => readings[i].device);
  devices.delete(null);
  return [...devices.values()].filter(({ length }) => length >= WARM_UP.establishedReadings);
}

function impute({ point, filled, missingVariance }: Member, mixture: Mixture): void {
  for (const { axis, mean, deviation } of mixture.predictMissing(point, 0)) {
    filled[axis] = mean;
    missingVariance.set(axis, deviation ** 2);
  }
}
