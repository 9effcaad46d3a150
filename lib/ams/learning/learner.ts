import type { Reading, Verdict } from '../../domain/reading.js';
import { numberOf } from '../../domain/values.js';
import { hash53 } from '../../hash.js';
import { binOf } from '../../maths/histogram.js';
import { addVector, cell } from '../../maths/moments.js';
import { seededRandom, type Random } from '../../maths/random.js';
import { addToSample, trimSample } from '../../maths/sample.js';
import { addLabel, boundCategories } from '../model/categories.js';
import type { Model } from '../model/model.js';
import { type Point } from '../model/point.js';
import { sizeLimits, type SizeLimits } from '../model/size-limits.js';
import {
  emptyCluster,
  emptyDelta,
  SCORES,
  type ByScore,
  type Cluster,
  type Delta,
} from '../model/snapshot.js';
import { fewDevicesDrift } from '../scoring/device-drift.js';
import { addSteps } from '../scoring/steps.js';
import { deviceKey } from './regime.js';

/** A reading's scores before calibration; NaN for one that could not be computed. */
export interface Evidence extends ByScore<number> {
  /** The steps from its device's last reading, as the fleet's statistics learn them. */
  readonly clippedSteps: readonly number[] | null;
  /** Whether its device was drifting away from the fleet. */
  readonly drifting: boolean;
}

/** The most that the moments of one delta's partitions may take up, encoded. */
const CLUSTER_BYTES = 64_000;

/** Turns judged readings into deltas. Get one from `Gate.learner`. */
export class Learner {
  private delta: Delta;
  private readonly clusters = new Map<string, Cluster>();
  private readonly limits: SizeLimits;
  private readonly point: Point;
  private readonly fewDevicesDrift: boolean;
  private random: Random | null = null;

  constructor(private readonly model: Model) {
    const { snapshot, setup, parameters, standardiser } = model;
    this.delta = emptyDelta(snapshot);
    this.fewDevicesDrift = fewDevicesDrift(snapshot.sampledDevices, parameters.deviceDrift);
    this.limits = sizeLimits(setup);
    this.point = standardiser.newPoint();
  }

  /** Call it once for a reading, with the judgement of the gate that this learner came from. */
  add(reading: Reading, judgement: Verdict & { readonly evidence: Evidence | null }): void {
    const { delta } = this;
    const { evidence, partition, reason } = judgement;
    const outlier =
      reason === 'outlier' || (judgement.findings ?? []).some((f) => f.reason === 'outlier');
    if (reason !== null && !outlier) return;
    this.sampleNewVariables(reading);
    if (!evidence) return;

    const { standardiser } = this.model;
    const point = standardiser.locate(reading.values, this.point);
    delta.judged++;
    if (reading.device !== null) {
      const device = deviceKey(reading.device);
      delta.devices.set(device, (delta.devices.get(device) ?? 0) + (outlier ? 1 : -1));
      if (evidence.drifting) delta.drifting.set(device, (delta.drifting.get(device) ?? 0) + 1);
    }
    // Learning from a device that drifts alone would move the limits along with it.
    const trusted = !(evidence.drifting && this.fewDevicesDrift);
    if (trusted) this.countScores(evidence);
    // Outliers' labels count too, or a new category would be rejected for ever.
    this.countLabels(delta, point);

    if (outlier || partition === null) {
      delta.outliers++;
      const row = { key: this.sampleKey(reading), z: point.z.slice() };
      addToSample(delta.outlierSample, row, this.limits.outlierRows);
    } else if (trusted) {
      if (evidence.clippedSteps)
        addSteps(delta.steps, evidence.clippedSteps, this.model.snapshot.steps);
      this.addToPartition(reading, point, partition);
    }
  }

  /** What was added since the last call, split so that each delta encodes in under 300 KB. */
  drain(): Delta[] {
    const { delta, limits } = this;
    const { snapshot } = this.model;
    if (delta.judged === 0 && delta.newVariables.size === 0) return [];
    boundCategories(delta.categories, limits.labels);
    trimSample(delta.outlierSample, limits.outlierRows);
    for (const sample of delta.newVariables.values()) trimSample(sample, limits.newValues);
    if (delta.devices.size > limits.devices) {
      const devices = [...delta.devices.keys()].sort((a, b) => a - b);
      for (const device of devices.slice(limits.devices)) {
        delta.devices.delete(device);
        delta.drifting.delete(device);
      }
    }

    const deltas = [delta];
    const each = Math.max(1, CLUSTER_BYTES / (4 * cell(snapshot.axes.length + 2, 0)));
    for (const cluster of this.clusters.values()) {
      boundCategories(cluster.categories, limits.clusterLabels);
      trimSample(cluster.sample, limits.clusterRows);
      if (deltas[0].clusters.length >= each) deltas.unshift(emptyDelta(snapshot));
      deltas[0].clusters.push(cluster);
    }
    this.clusters.clear();
    this.delta = emptyDelta(snapshot);
    return deltas;
  }

  private addToPartition(reading: Reading, point: Point, partition: string): void {
    const { z } = point;
    let cluster = this.clusters.get(partition);
    if (!cluster) this.clusters.set(partition, (cluster = emptyCluster(partition, z.length)));
    this.countLabels(cluster, point);
    for (let j = 0; j < z.length; j++) if (!Number.isNaN(z[j])) this.delta.seen[j]++;
    if (this.model.scheme.samplesPartitions) {
      addToSample(
        cluster.sample,
        { key: this.sampleKey(reading), z: z.slice() },
        this.limits.clusterRows,
      );
    }
    if (point.gaps !== '') this.impute(point, cluster);
    addVector(cluster.moments, z);
  }

  /** The expectation step of EM: a missing value counts as its conditional mean and variance. */
  private impute(point: Point, { name, moments }: Cluster): void {
    const { population, snapshot, parameters } = this.model;
    const { absentVariance } = parameters.forgetting;
    const partition = population.clusters.findIndex((cluster) => cluster.name === name);
    for (const { axis, mean, deviation } of this.model.mixture.predictMissing(point, partition)) {
      // The model's deviation includes its ridge and weight, which must not compound.
      const own = population.clusters[partition].moments;
      const known = Math.min(deviation ** 2, own.scatter[cell(axis, axis)] / (own.n || 1));
      const unknown = (1 - snapshot.freshness[axis]) * Math.max(absentVariance - known, 0);
      point.z[axis] = mean;
      moments.scatter[cell(axis, axis)] += known + unknown;
    }
  }

  private countScores(evidence: Evidence): void {
    for (const kind of SCORES) {
      if (!this.model.calibration.records(evidence, kind)) continue;
      const bins = this.delta.scores[kind];
      const bin = binOf(evidence[kind]);
      bins.set(bin, (bins.get(bin) ?? 0) + 1);
    }
  }

  private countLabels({ categories }: Delta | Cluster, { labels }: Point): void {
    const { labelled } = this.model.standardiser;
    for (let j = 0; j < labels.length; j++) {
      const label = labels[j];
      if (label !== null) addLabel(categories, labelled[j].variable.name, label);
    }
  }

  private sampleNewVariables(reading: Reading): void {
    for (const { variable, index } of this.model.standardiser.newVariables) {
      const value = numberOf(variable, reading.values[index]);
      if (Number.isNaN(value)) continue;
      const sample = this.delta.newVariables.get(variable.name) ?? [];
      this.delta.newVariables.set(variable.name, sample);
      addToSample(sample, { key: this.sampleKey(reading), value }, this.limits.newValues);
    }
  }

  /** Seeded by the first reading, so that concurrent gates draw different keys. */
  private sampleKey({ device, time }: Reading): number {
    this.random ??= seededRandom(
      hash53(`${this.model.setup.gate.seed} ${this.model.snapshot.exchanges} ${device} ${time}`),
    );
    return this.random() * 2 ** 32;
  }
}
