import type { Reading } from '../reading.js';
import { basisOf, fitAxis, hasAxis, type Axis } from './axes.js';
import { Calibration } from './calibration.js';
import { addLabel, boundCategories, commonest, type Categories } from './categories.js';
import { check } from './checks.js';
import { binOf, emptyHistogram, type Histogram } from './histogram.js';
import { newHistory, type DeviceHistory } from './history.js';
import { kMeans, nearest } from './kmeans.js';
import { Mixture } from './mixture.js';
import { addVector, emptyMoments, type Moments } from './moments.js';
import { sum, trim } from './numbers.js';
import { Layout, numberOf, type Point } from './point.js';
import { Population } from './population.js';
import { seededRandom } from './random.js';
import { matchPartitions } from './reshape.js';
import { boundSample } from './sample.js';
import { byScore, emptyCluster, roomFor } from './snapshot.js';
import type { Cluster, GateSetup, Snapshot } from './snapshot.js';
import { StepModel } from './steps.js';

const TRIMMED = 0.1;
const FOLDS = 5;
/** k-means sees at most this many readings. */
const CLUSTERED = 4000;

interface Member {
  readonly reading: Reading;
  readonly point: Point;
  /** `point.z` with a guess for each missing value. */
  filled: Float64Array;
  cluster: number;
  readonly fold: number;
}

/** Fits the first snapshot to readings in time order. They may include faults. */
export function fit(setup: GateSetup, readings: readonly Reading[]): Snapshot {
  const histories = new Histories();
  const sound = readings.filter((r) => !check(setup.variables, r.values, histories.of(r)));
  const axes = fitAxes(setup, sound);
  const layout = new Layout(setup.variables, axes);
  const members = sound
    .map((reading) => ({ reading, point: layout.locate(reading.values) }))
    .filter(({ point }) => point.known > 0)
    .map((member, i) => ({
      ...member,
      filled: member.point.z.map((z) => z || 0),
      cluster: 0,
      fold: i % FOLDS,
    }));
  const room = roomFor(setup);
  const categories = countLabels(layout, members, room.labels);
  const blank: Snapshot = {
    exchanges: 0,
    adoptions: 0,
    axes,
    basis: basisOf(axes),
    dimension: axes.length,
    freshness: axes.map(() => 1),
    wander: axes.map(() => 0),
    clusters: [],
    categories,
    steps: emptyMoments(axes.length),
    scores: byScore(emptyHistogram),
    paper: setup.gate.profile === 'paper',
    newcomers: new Map(),
    witnesses: [],
    upheaval: null,
  };
  const summarise = (group: readonly Member[], count: number): Cluster[] => {
    const random = seededRandom(setup.gate.seed);
    return setup.partitions.slice(0, count).map(({ name }, k) => {
      const own = group.filter((member) => member.cluster === k);
      const cluster = emptyCluster(name, axes.length);
      for (const { filled } of own) addVector(cluster.moments, filled);
      const rows = own.map(({ point }) => ({ ticket: random() * 2 ** 32, z: point.z }));
      const sample = boundSample(rows, room.clusterRows);
      return { ...cluster, sample, categories: countLabels(layout, own, room.clusterLabels) };
    });
  };
  const model = (clusters: Cluster[]): Mixture =>
    new Mixture(new Population(layout, { clusters, categories }), blank);

  let core: Member[] = trim(members, TRIMMED, ({ filled }) => sum(filled.map((z) => z * z)));
  for (let pass = 0; pass < 3; pass++) {
    const mixture = model(summarise(core, 1));
    core = trim(members, TRIMMED, ({ point }) => mixture.score(point));
    for (const member of members) {
      const { point } = member;
      member.filled = point.z.map((z, j) =>
        Number.isNaN(z) ? mixture.predict(point, 0, j).mean : z,
      );
    }
  }
  const count = assignClusters(setup, layout, categories, core);
  const clusters = summarise(core, count);

  const folds = Array.from({ length: FOLDS }, (_, fold) =>
    model(
      members.length < 2 * FOLDS
        ? clusters
        : summarise(
            core.filter((m) => m.fold !== fold),
            count,
          ),
    ),
  );
  const levels = members.map(({ point, fold }) => folds[fold].score(point));
  const population = new Population(layout, { clusters, categories });
  let stepped = { steps: blank.steps, scores: members.map(() => NaN) };
  for (let pass = 0; pass < (blank.paper ? 0 : 3); pass++) {
    stepped = walk(
      new StepModel(population, { ...blank, steps: stepped.steps }),
      members,
      axes.length,
    );
  }
  const scores = calibrate(setup, levels, stepped.scores);
  return matchPartitions(setup, { ...blank, clusters, steps: stepped.steps, scores });
}

class Histories {
  private readonly byDevice = new Map<string, DeviceHistory>();

  of({ device }: Reading): DeviceHistory | null {
    if (device === null) return null;
    const history = this.byDevice.get(device) ?? newHistory();
    this.byDevice.set(device, history);
    return history;
  }
}

function fitAxes({ variables }: GateSetup, readings: readonly Reading[]): Axis[] {
  return variables.flatMap((variable, i) => {
    if (!hasAxis(variable)) return [];
    const values = readings.map((r) => numberOf(variable, r.values[i])).filter(Number.isFinite);
    return values.length >= Math.min(20, Math.max(1, readings.length / 2))
      ? [fitAxis(variable, values)]
      : [];
  });
}

function countLabels(layout: Layout, members: readonly Member[], room: number): Categories {
  const categories: Categories = new Map();
  for (const [j, { variable }] of layout.labelled.entries()) {
    for (const { point } of members) {
      const label = point.labels[j];
      if (label !== null) addLabel(categories, variable.name, label);
    }
  }
  boundCategories(categories, room);
  return categories;
}

/** @returns How many clusters there are: fewer than partitions if there are too few distinct points. */
function assignClusters(
  setup: GateSetup,
  layout: Layout,
  categories: Categories,
  members: Member[],
): number {
  if (members.length === 0) return 1;
  const common = layout.labelled.map(({ variable }) =>
    commonest(categories.get(variable.name) ?? new Map<string, number>()).slice(0, 8),
  );
  const vectors = members.map(({ filled, point }) =>
    Float64Array.from([
      ...filled.map((z, j) => z * Math.sqrt(layout.weights[j])),
      ...common.flatMap((labels, j) =>
        labels.map((label) =>
          label === point.labels[j] ? Math.sqrt(layout.labelled[j].weight) : 0,
        ),
      ),
    ]),
  );
  const random = seededRandom(setup.gate.seed);
  const some = vectors.filter(() => random() * vectors.length < CLUSTERED);
  const centres = kMeans(some, setup.partitions.length, random);
  members.forEach((member, i) => (member.cluster = nearest(centres, vectors[i])));
  return centres.length;
}

function walk(
  model: StepModel,
  members: readonly Member[],
  size: number,
): { steps: Moments; scores: number[] } {
  const histories = new Histories();
  const lessons: { lesson: number[]; score: number }[] = [];
  const scores = members.map(({ reading, point }) => {
    const history = histories.of(reading);
    if (!history) return NaN;
    const score = model.score(point, reading.time, history);
    if (!Number.isNaN(score)) lessons.push({ lesson: model.lesson(), score });
    model.advance(point, reading.time, history);
    return score;
  });
  const steps = emptyMoments(size);
  for (const { lesson } of trim(lessons, 0.05, ({ score }) => score)) addVector(steps, lesson);
  return { steps, scores };
}

function calibrate({ gate }: GateSetup, levels: number[], steps: number[]): Snapshot['scores'] {
  let scores = byScore(emptyHistogram);
  for (let pass = 0; pass < 4; pass++) {
    const calibration = new Calibration(scores, gate.rejectRate);
    const all = {
      level: levels,
      step: steps,
      total: levels.map((level, i) => calibration.total(level, steps[i])),
    };
    scores = byScore((kind): Histogram => {
      const histogram = emptyHistogram();
      for (const score of all[kind])
        if (score < calibration.ranges[kind].fence) histogram[binOf(score)]++;
      return histogram;
    });
  }
  return scores;
}
