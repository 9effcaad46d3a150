import { hash53 } from '../../hash.js';
import type { Reading, Verdict } from '../../domain/reading.js';
import type { Calibration } from '../scoring/calibration.js';
import { addLabel, boundCategories } from '../model/categories.js';
import { binOf } from '../../maths/histogram.js';
import type { Mixture } from '../scoring/mixture.js';
import { addVector, cell } from '../../maths/moments.js';
import { numberOf, type Point } from '../model/point.js';
import type { Population } from '../model/population.js';
import { seededRandom, type Random } from '../../maths/random.js';
import { deviceTicket } from './regime.js';
import { boundSample, offer } from '../../maths/sample.js';
import { emptyCluster, emptyDelta, roomFor, SCORES } from '../model/snapshot.js';
import type { ByScore, Cluster, Delta, GateSetup, Room, Snapshot } from '../model/snapshot.js';
import { addLesson } from '../scoring/steps.js';
import { strainIsLone } from '../scoring/device-drift.js';

/** A reading's scores before calibration; NaN for one that could not be computed. */
export interface Evidence extends ByScore<number> {
  /** What the step model learns from it. */
  readonly lesson: readonly number[] | null;
  readonly strained: boolean;
}

/** The most that the moments of one delta's partitions may take up, encoded. */
const CLUSTER_BYTES = 64_000;
/** In warm-up variances, how far a variable may have moved while it was long absent. */
const ABSENT_VARIANCE = 4;

/** Turns judged readings into deltas. Get one from `Gate.learner`. */
export class Learner {
  private delta: Delta;
  private readonly clusters = new Map<string, Cluster>();
  private readonly room: Room;
  private readonly point: Point;
  private readonly strainIsLone: boolean;
  private random: Random | null = null;

  constructor(
    private readonly setup: GateSetup,
    private readonly snapshot: Snapshot,
    private readonly population: Population,
    private readonly mixture: Mixture,
    private readonly calibration: Calibration,
  ) {
    this.delta = emptyDelta(snapshot, snapshot.paper);
    this.strainIsLone = strainIsLone(snapshot.witnesses);
    this.room = roomFor(setup);
    this.point = population.layout.newPoint();
  }

  /** Call it once for a reading, with the judgement of the gate that this learner came from. */
  add(reading: Reading, judgement: Verdict & { readonly evidence: Evidence | null }): void {
    const { delta } = this;
    const { evidence, partition, reason } = judgement;
    const outlier = reason === 'outlier';
    if (reason !== null && !outlier) return;
    this.noteNewcomers(reading);
    if (!evidence) return;

    const { layout } = this.population;
    const point = layout.locate(reading.values, this.point);
    delta.judged++;
    if (reading.device !== null) {
      const device = deviceTicket(reading.device);
      delta.devices.set(device, (delta.devices.get(device) ?? 0) + (outlier ? 1 : -1));
      if (evidence.strained) delta.strains.set(device, (delta.strains.get(device) ?? 0) + 1);
    }
    // Learning from a device that drifts alone would move the limits along with it.
    const trusted = !(evidence.strained && this.strainIsLone);
    if (trusted) this.noteScores(evidence);
    // Outliers' labels count too, or a new category would be rejected for ever.
    this.noteLabels(delta, point);

    if (outlier || partition === null) {
      delta.outliers++;
      const row = { ticket: this.ticket(reading), z: point.z.slice() };
      offer(delta.outlierSample, row, this.room.outlierRows);
    } else if (trusted) {
      if (evidence.lesson) addLesson(delta.steps, evidence.lesson, this.snapshot.steps);
      this.store(reading, point, partition);
    }
  }

  /** What was added since the last call, split so that each delta encodes in under 300 KB. */
  drain(): Delta[] {
    const { delta, room, snapshot } = this;
    if (delta.judged === 0 && delta.newcomers.size === 0) return [];
    boundCategories(delta.categories, room.labels);
    boundSample(delta.outlierSample, room.outlierRows);
    for (const draws of delta.newcomers.values()) boundSample(draws, room.draws);
    if (delta.devices.size > room.devices) {
      const devices = [...delta.devices.keys()].sort((a, b) => a - b);
      for (const device of devices.slice(room.devices)) {
        delta.devices.delete(device);
        delta.strains.delete(device);
      }
    }

    const deltas = [delta];
    const each = Math.max(1, CLUSTER_BYTES / (4 * cell(snapshot.axes.length + 2, 0)));
    for (const cluster of this.clusters.values()) {
      boundCategories(cluster.categories, room.clusterLabels);
      boundSample(cluster.sample, room.clusterRows);
      if (deltas[0].clusters.length >= each) deltas.unshift(emptyDelta(snapshot, snapshot.paper));
      deltas[0].clusters.push(cluster);
    }
    this.clusters.clear();
    this.delta = emptyDelta(snapshot, snapshot.paper);
    return deltas;
  }

  private store(reading: Reading, point: Point, partition: string): void {
    const { z } = point;
    let cluster = this.clusters.get(partition);
    if (!cluster) this.clusters.set(partition, (cluster = emptyCluster(partition, z.length)));
    this.noteLabels(cluster, point);
    for (let j = 0; j < z.length; j++) if (!Number.isNaN(z[j])) this.delta.seen[j]++;
    if (this.snapshot.paper) {
      offer(cluster.sample, { ticket: this.ticket(reading), z: z.slice() }, this.room.clusterRows);
    }
    if (point.gaps !== '') this.impute(point, cluster);
    addVector(cluster.moments, z);
  }

  /** The expectation step of EM: a missing value counts as its conditional mean and variance. */
  private impute(point: Point, { name, moments }: Cluster): void {
    const { population, snapshot } = this;
    const partition = population.clusters.findIndex((cluster) => cluster.name === name);
    for (const { axis, mean, deviation } of this.mixture.predictMissing(point, partition)) {
      // The model's deviation includes its ridge and weight, which must not compound.
      const own = population.clusters[partition].moments;
      const known = Math.min(deviation ** 2, own.scatter[cell(axis, axis)] / (own.n || 1));
      const doubt = (1 - snapshot.freshness[axis]) * Math.max(ABSENT_VARIANCE - known, 0);
      point.z[axis] = mean;
      moments.scatter[cell(axis, axis)] += known + doubt;
    }
  }

  private noteScores(evidence: Evidence): void {
    for (const kind of SCORES) {
      if (!this.calibration.records(evidence, kind)) continue;
      const bins = this.delta.scores[kind];
      const bin = binOf(evidence[kind]);
      bins.set(bin, (bins.get(bin) ?? 0) + 1);
    }
  }

  private noteLabels({ categories }: Delta | Cluster, { labels }: Point): void {
    const { labelled } = this.population.layout;
    for (let j = 0; j < labels.length; j++) {
      const label = labels[j];
      if (label !== null) addLabel(categories, labelled[j].variable.name, label);
    }
  }

  private noteNewcomers(reading: Reading): void {
    for (const { variable, index } of this.population.layout.newcomers) {
      const value = numberOf(variable, reading.values[index]);
      if (Number.isNaN(value)) continue;
      const draws = this.delta.newcomers.get(variable.name) ?? [];
      this.delta.newcomers.set(variable.name, draws);
      offer(draws, { ticket: this.ticket(reading), value }, this.room.draws);
    }
  }

  /** Seeded by the first reading, so that concurrent gates draw different tickets. */
  private ticket({ device, time }: Reading): number {
    this.random ??= seededRandom(
      hash53(`${this.setup.gate.seed} ${this.snapshot.exchanges} ${device} ${time}`),
    );
    return this.random() * 2 ** 32;
  }
}
