import type { Reading } from '../../domain/reading.js';
import { addLabel, boundCategories, commonest, type Categories } from '../model/categories.js';
import { kMeans, nearest } from '../../maths/kmeans.js';
import { Mixture } from '../scoring/mixture.js';
import { addVector, cell } from '../../maths/moments.js';
import { sum, trim } from '../../maths/numbers.js';
import type { Standardiser, Point } from '../model/point.js';
import { Population } from '../model/population.js';
import { seededRandom } from '../../maths/random.js';
import { matchPartitions } from '../model/reshape.js';
import { boundSample } from '../../maths/sample.js';
import { emptyCluster, roomFor, type GateSetup, type Snapshot } from '../model/snapshot.js';

/** The share of the warm-up that is set aside while its core is sought. */
const TRIMMED = 0.2;
const TRIM_PASSES = 3;
/** A device with this many readings is trimmed by itself, and so is normal wherever it sits. */
const ESTABLISHED = 10;
/** The share of the core that does not move the centres, unless it may be a device of its own. */
const CENTRES_TRIMMED = 0.1;
const FOLDS = 5;
/** k-means sees about this many readings at most, and this many labels of a variable. */
const CLUSTERED = 4000;
const CLUSTERED_LABELS = 8;

type Partitions = Pick<Snapshot, 'clusters' | 'categories'>;

export interface Member {
  readonly reading: Reading;
  readonly point: Point;
  readonly fold: number;
  /** `point.z` with the expected value of each missing axis, and the variance about it. */
  readonly filled: Float64Array;
  readonly doubt: Map<number, number>;
  cluster: number;
  /** Its score under a model that was fitted without it. */
  level: number;
}

/** Finds the sound core of the first readings, and divides it among the partitions. */
export class WarmUp {
  private readonly members: Member[];
  private readonly categories: Categories;
  private readonly centresTrimmed: number;
  private core: Member[];
  /** Fewer than the partitions if there are too few distinct points. */
  private clusterCount = 1;

  constructor(
    private readonly setup: GateSetup,
    private readonly layout: Standardiser,
    private readonly blank: Snapshot,
    readings: readonly Reading[],
  ) {
    this.members = readings
      .map((reading, i): Member => {
        const point = layout.locate(reading.values);
        const filled = point.z.map((z) => z || 0);
        return { reading, point, fold: i % FOLDS, filled, doubt: new Map(), cluster: 0, level: 0 };
      })
      .filter(({ point }) => point.known > 0);
    this.categories = this.countLabels(this.members, roomFor(setup).labels);

    const devices = establishedDevices(this.members.map(({ reading }) => reading));
    const known = new Set(devices.flat());
    const groups = devices.map((own) => own.map((i) => this.members[i]));
    groups.push(this.members.filter((_, i) => !known.has(i)));
    this.centresTrimmed = devices.length > 1 ? 0 : CENTRES_TRIMMED;
    const trimmed = (cost: (member: Member) => number): Member[] =>
      groups.flatMap((group) => trim(group, TRIMMED, cost));
    this.core = trimmed(({ filled }) => sum(filled.map((z) => z * z)));
    for (let pass = 0; pass < TRIM_PASSES; pass++) {
      const mixture = this.model(this.partitions());
      this.core = trimmed(({ point }) => mixture.score(point));
      for (const member of this.members) impute(member, mixture);
    }
    this.cluster();
  }

  /** @param without A fold to leave out. */
  partitions(without?: number): Partitions {
    const room = roomFor(this.setup);
    const included = ({ fold }: Member): boolean => fold !== without;
    const random = seededRandom(this.setup.gate.seed);
    const clusters = this.setup.partitions.slice(0, this.clusterCount).map(({ name }, k) => {
      const own = this.core.filter((member) => member.cluster === k && included(member));
      const { moments } = emptyCluster(name, this.layout.axes.length);
      for (const { filled, doubt } of own) {
        addVector(moments, filled);
        doubt.forEach((spread, axis) => (moments.scatter[cell(axis, axis)] += spread));
      }
      const rows = own.map(({ point }) => ({ ticket: random() * 2 ** 32, z: point.z }));
      const categories = this.countLabels(own, room.clusterLabels);
      return { name, moments, categories, sample: boundSample(rows, room.clusterRows) };
    });
    return { clusters, categories: this.countLabels(this.members.filter(included), room.labels) };
  }

  /** Sets every member's `level`. In-sample scores would be too low, and the threshold with them. */
  scoreOutOfFold(): readonly Member[] {
    const few = this.core.length < 2 * FOLDS;
    for (let fold = 0; fold < FOLDS; fold++) {
      const fitted = { ...this.blank, ...this.partitions(few ? undefined : fold) };
      const mixture = this.model(matchPartitions(this.setup, fitted));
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

  private model(partitions: Partitions): Mixture {
    return new Mixture(new Population(this.layout, partitions), this.blank);
  }

  private cluster(): void {
    const { layout, setup, core } = this;
    if (core.length === 0) return;
    const common = layout.labelled.map(({ variable }) =>
      commonest(this.categories.get(variable.name)).slice(0, CLUSTERED_LABELS),
    );
    const vectors = core.map(({ filled, point }) =>
      Float64Array.from([
        ...filled.map((z, j) => z * Math.sqrt(layout.weights[j])),
        ...layout.labelled.flatMap(({ weight }, j) =>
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

  private countLabels(members: readonly Member[], room: number): Categories {
    const categories: Categories = new Map();
    for (const [j, { variable }] of this.layout.labelled.entries()) {
      for (const { point } of members) {
        const label = point.labels[j];
        if (label !== null) addLabel(categories, variable.name, label);
      }
    }
    boundCategories(categories, room);
    return categories;
  }
}

/** For each device that sent enough of the readings to be known by them, their indices. */
export function establishedDevices(readings: readonly Reading[]): number[][] {
  const devices = new Map<string, number[]>();
  for (const [i, { device }] of readings.entries()) {
    if (device === null) continue;
    const own = devices.get(device) ?? [];
    devices.set(device, own);
    own.push(i);
  }
  return [...devices.values()].filter(({ length }) => length >= ESTABLISHED);
}

function impute({ point, filled, doubt }: Member, mixture: Mixture): void {
  for (const { axis, mean, deviation } of mixture.predictMissing(point, 0)) {
    filled[axis] = mean;
    doubt.set(axis, deviation ** 2);
  }
}
