import { chunks } from '../../../collections.js';
import type { DeviceHistory } from '../../../model/history.js';
import { PEERS } from '../../parameters/checks.js';
import { FORGETTING } from '../../parameters/learning.js';
import { peerOf, type Peer } from '../../peer.js';
import type { Reading, Value, Verdict } from '../../../model/reading.js';
import { numberOf } from '../../../model/values.js';
import { hash53 } from '../../../hash.js';
import { addVector, cell } from '../../../maths/moments.js';
import { seededRandom, type Random } from '../../../maths/random.js';
import { addToSample, trimSample, type Row } from '../../../maths/sample.js';
import { sampleName } from '../model/axes.js';
import { boundCategories } from '../model/categories.js';
import type { Model } from '../model/model.js';
import type { Point } from '../model/point.js';
import { sizeLimits, type SizeLimits } from '../model/size-limits.js';
import { emptyCluster, emptyDelta, type Cluster, type Delta } from '../model/snapshot.js';
import { fewDevicesDrift } from '../scoring/device-drift.js';
import type { Scoring } from '../scoring/scorer.js';
import { samplePeers } from './peers.js';
import { deviceKey } from './regime.js';

/** A delta is split once its partitions' moments take this many bytes, encoded. */
const CLUSTER_BYTES = 64_000;
/** It is also split once its peers have this many sensors, at about 60 bytes each. */
const PEER_SENSORS = 1500;

/** What a learner needs of a judged reading. Its values are without those at fault. */
export interface TrainingExample extends Scoring {
  readonly group: string;
  /** The share of its device's readings to learn from. It is under 1 for one that reports far more often than its peers. */
  readonly share: number;
  /** Its device's history, to report to its peers. Null for a reading from a backlog. */
  readonly history: DeviceHistory | null;
}

/** Turns judged readings into deltas. Get one from `Gate.learner`. */
export class Learner {
  private delta: Delta;
  private readonly clusters = new Map<string, Cluster>();
  /** The devices that were heard, by their keys. Their histories are read only when a delta is drained. */
  private readonly heard = new Map<number, TrainingExample>();
  private readonly limits: SizeLimits;
  private readonly fewDevicesDrift: boolean;
  private random: Random | null = null;

  constructor(private readonly model: Model) {
    const { snapshot, setup } = model;
    this.delta = emptyDelta(snapshot);
    this.fewDevicesDrift = fewDevicesDrift(snapshot.sampledDevices);
    this.limits = sizeLimits(setup);
  }

  /** Call it once for a reading, with the judgement of the gate that this learner came from. */
  add(reading: Reading, { example, partition }: Verdict & { example: TrainingExample }): void {
    const { delta, model, limits } = this;
    const { scorable, scored, share, history } = example;
    const key = reading.device === null ? null : deviceKey(reading.device);
    if (history && key !== null) this.heard.set(key, example);
    if (share < 1 && this.draw(reading) >= share) return;
    this.sampleNewVariables(reading, scorable.values);
    if (!scored) return;

    const { point } = scorable;
    const { exemption, excursion, steps } = scored;
    const drifting = scored.drift?.drifting ?? false;
    // A device that has always been apart from the fleet counts towards a new regime, and a known state against one.
    const isOutlier = exemption ? exemption === 'own-baseline' : scored.outlier;
    this.countVerdict(key, drifting, isOutlier);
    if (excursion && delta.excursions.length < limits.excursions) delta.excursions.push(excursion);
    if (isOutlier) addToSample(delta.outlierSample, this.rowOf(reading, point), limits.outlierRows);
    if (exemption) return;

    // Learning from a device that drifts alone would move the limits along with it.
    const trusted = !(drifting && this.fewDevicesDrift);
    if (trusted) model.calibration.count(delta.scores, scored);
    // Outliers' labels count too, or a new category would be rejected for ever.
    model.standardiser.countLabels(delta.categories, point);
    if (isOutlier || !trusted || partition === null) return;
    if (steps) model.steps.learn(delta.steps, steps);
    this.addToPartition(reading, point, partition);
  }

  /** What was added since the last call, split so that each delta encodes in under 300 KB. */
  drain(): Delta[] {
    const { delta, limits } = this;
    const { snapshot } = this.model;
    if (delta.judged === 0 && delta.newVariables.size === 0 && this.heard.size === 0) return [];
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
    const { variables } = this.model.setup;
    const peers = chunks(this.drainPeers(), Math.ceil(PEER_SENSORS / variables.length));
    delta.peers.push(...(peers.shift() ?? []));
    for (const more of peers) deltas.push({ ...emptyDelta(snapshot), peers: more });
    this.clusters.clear();
    this.delta = emptyDelta(snapshot);
    return deltas;
  }

  /** Of the devices that were heard, those that are in the snapshot's sample or would enter it. */
  private drainPeers(): Peer[] {
    const { snapshot } = this.model;
    const { heard } = this;
    // A peer that has long been silent may have gone, and another must be ready to take its place.
    const candidates: Pick<Peer, 'key' | 'group'>[] = snapshot.peers.filter(
      ({ key, lastHeard }) =>
        !heard.has(key) && snapshot.exchanges - lastHeard < PEERS.silentExchanges,
    );
    heard.forEach(({ group }, key) => candidates.push({ key, group }));
    const peers: Peer[] = [];
    for (const sampled of samplePeers(candidates, this.limits.peers)) {
      const history = heard.get(sampled.key)?.history;
      if (history) peers.push(peerOf(sampled, history));
    }
    heard.clear();
    return peers;
  }

  private countVerdict(key: number | null, drifting: boolean, isOutlier: boolean): void {
    const { delta } = this;
    delta.judged++;
    if (isOutlier) delta.outliers++;
    if (key === null) return;
    delta.devices.set(key, (delta.devices.get(key) ?? 0) + (isOutlier ? 1 : -1));
    if (drifting) delta.drifting.set(key, (delta.drifting.get(key) ?? 0) + 1);
  }

  private addToPartition(reading: Reading, point: Point, partition: string): void {
    const { z } = point;
    let cluster = this.clusters.get(partition);
    if (!cluster) this.clusters.set(partition, (cluster = emptyCluster(partition, z.length)));
    this.model.standardiser.countLabels(cluster.categories, point);
    for (let j = 0; j < z.length; j++) if (!Number.isNaN(z[j])) this.delta.seen[j]++;
    if (this.model.snapshot.paper)
      addToSample(cluster.sample, this.rowOf(reading, point), this.limits.clusterRows);
    addVector(cluster.moments, point.gaps === '' ? z : this.impute(point, cluster));
  }

  /** The expectation step of EM: a missing value counts as its conditional mean and variance. */
  private impute(point: Point, { name, moments }: Cluster): Float64Array {
    const filled = point.z.slice();
    const { clusters, snapshot, mixture } = this.model;
    const partition = clusters.findIndex((cluster) => cluster.name === name);
    for (const { axis, mean, deviation } of mixture.predictMissing(point, partition)) {
      // The model's deviation includes its ridge and weight, which must not compound.
      const before = clusters[partition].moments;
      const known = Math.min(deviation ** 2, before.scatter[cell(axis, axis)] / (before.n || 1));
      const unknown =
        (1 - snapshot.freshness[axis]) * Math.max(FORGETTING.absentVariance - known, 0);
      filled[axis] = mean;
      moments.scatter[cell(axis, axis)] += known + unknown;
    }
    return filled;
  }

  private sampleNewVariables(reading: Reading, values: readonly Value[]): void {
    for (const { variable, index } of this.model.standardiser.newVariables) {
      const value = numberOf(variable, values[index]);
      if (Number.isNaN(value)) continue;
      const name = sampleName(variable);
      const sample = this.delta.newVariables.get(name) ?? [];
      this.delta.newVariables.set(name, sample);
      addToSample(sample, { key: this.sampleKey(reading), value }, this.limits.newValues);
    }
  }

  private rowOf(reading: Reading, { z }: Point): Row {
    return { key: this.sampleKey(reading), z: z.slice() };
  }

  private sampleKey(reading: Reading): number {
    return this.draw(reading) * 2 ** 32;
  }

  /** Uniform from 0 to 1. It is seeded by the first reading, so that concurrent gates draw differently. */
  private draw({ device, time }: Reading): number {
    this.random ??= seededRandom(
      hash53(`${this.model.setup.gate.seed} ${this.model.snapshot.exchanges} ${device} ${time}`),
    );
    return this.random();
  }
}
