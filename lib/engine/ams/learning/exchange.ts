import { addToHistogram, fadeHistogram } from '../../../maths/histogram.js';
import { addMoments, fadeMoments } from '../../../maths/moments.js';
import { addToSample, trimSample } from '../../../maths/sample.js';
import { FORGETTING } from '../../parameters/learning.js';
import type { GateSetup } from '../../setup.js';
import { addCategories, boundCategories } from '../model/categories.js';
import { matchPartitions } from '../model/match-partitions.js';
import { matchVariables } from '../model/match-variables.js';
import { sizeLimits, type SizeLimits } from '../model/size-limits.js';
import {
  byScore,
  emptyCluster,
  emptyDelta,
  noScores,
  SCORES,
  type Cluster,
  type Delta,
  type Snapshot,
} from '../model/snapshot.js';
import { adopt } from './adoption.js';
import { healedAxes } from './healing.js';
import { withPeers } from './peers.js';
import { withExcursions } from './rare-states.js';
import { adoptsByItself, assessRegime, notToLearn, watchRegime } from './regime.js';

/**
 * Merges what the gates have learned into the next snapshot, and brings it in line with the
 * configuration. The order of the deltas makes no difference. Those made on other axes, just
 * before a variable was added or removed, are ignored.
 */
export function exchange(setup: GateSetup, snapshot: Snapshot, deltas: Iterable<Delta>): Snapshot {
  const limits = sizeLimits(setup);
  const all = [...deltas];
  const usable = all.filter(
    ({ basis, paper }) => basis === snapshot.basis && paper === snapshot.paper,
  );
  const merged = usable.length === 1 ? usable[0] : emptyDelta(snapshot);
  if (usable.length > 1) for (const delta of usable) addDelta(merged, delta, limits);

  const newVariables = newValuesOf([snapshot, ...all], limits);
  const hasNews = merged.judged > 0 || merged.clusters.length > 0;
  const exchanges = snapshot.exchanges + Number(hasNews);
  let next: Snapshot = { ...matchPartitions(setup, snapshot), newVariables, exchanges };
  if (hasNews) {
    if (!next.paper) next = watchRegime(setup, next, merged);
    const excluded = notToLearn(setup, next);
    const allowed = excluded === 'threshold' ? { ...merged, scores: noScores() } : merged;
    if (excluded !== 'everything')
      next = withExcursions(setup, learn(setup, next, allowed), merged.excursions);
  }
  next = withPeers(setup, next, merged.peers);
  if (adoptsByItself(setup, assessRegime(setup, next))) next = adopt(setup, next);
  return matchVariables(setup, next, healedAxes(setup, next));
}

function newValuesOf(
  sources: readonly (Delta | Snapshot)[],
  limits: SizeLimits,
): Delta['newVariables'] {
  const samples: Delta['newVariables'] = new Map();
  for (const { newVariables } of sources) {
    newVariables.forEach((sample, name) =>
      samples.set(name, trimSample([...(samples.get(name) ?? []), ...sample], limits.newValues)),
    );
  }
  return samples;
}

function addDelta(into: Delta, delta: Delta, limits: SizeLimits): void {
  into.judged += delta.judged;
  into.outliers += delta.outliers;
  delta.seen.forEach((count, j) => (into.seen[j] += count));
  for (const cluster of delta.clusters) {
    let merged = into.clusters.find(({ name }) => name === cluster.name);
    if (!merged) into.clusters.push((merged = emptyCluster(cluster.name, into.seen.length)));
    addCluster(merged, cluster, limits);
  }
  addCategories(into.categories, delta.categories);
  addMoments(into.steps, delta.steps);
  for (const kind of SCORES) addCounts(into.scores[kind], delta.scores[kind]);
  addCounts(into.devices, delta.devices);
  addCounts(into.drifting, delta.drifting);
  into.peers.push(...delta.peers);
  into.excursions.push(...delta.excursions);
  for (const row of delta.outlierSample) addToSample(into.outlierSample, row, limits.outlierRows);
}

function addCounts(into: Map<number, number>, counts: Map<number, number>): void {
  counts.forEach((count, key) => into.set(key, (into.get(key) ?? 0) + count));
}

function addCluster(into: Cluster, other: Cluster, limits: SizeLimits): void {
  addMoments(into.moments, other.moments);
  addCategories(into.categories, other.categories);
  for (const row of other.sample) addToSample(into.sample, row, limits.clusterRows);
}

/** Fades the snapshot's statistics, and adds the merged deltas to them. */
function learn(setup: GateSetup, snapshot: Snapshot, merged: Delta): Snapshot {
  const limits = sizeLimits(setup);
  const { halfLifeReadings, halfLifeExchanges, leastWeight } = FORGETTING;
  const accepted = merged.judged - merged.outliers;
  const halfLives = Math.min(accepted / halfLifeReadings, 1 / halfLifeExchanges);
  const kept = snapshot.paper ? 1 : 2 ** -halfLives;

  const clusters = snapshot.clusters.map(({ name, moments, categories, sample }) => {
    const factor = Math.min(1, Math.max(kept, leastWeight / moments.n));
    const cluster = {
      name,
      moments: fadeMoments(moments, factor),
      categories: addCategories(new Map(), categories, factor),
      sample: [...sample],
    };
    const added = merged.clusters.find((other) => other.name === name);
    if (added) addCluster(cluster, added, limits);
    boundCategories(cluster.categories, limits.clusterLabels);
    trimSample(cluster.sample, limits.clusterRows);
    return cluster;
  });
  const categories = addCategories(new Map(), snapshot.categories, kept);
  addCategories(categories, merged.categories);
  boundCategories(categories, limits.labels);
  if (snapshot.paper) return { ...snapshot, clusters, categories };

  const steps = fadeMoments(snapshot.steps, merged.steps.n > 0 ? kept : 1);
  addMoments(steps, merged.steps);
  const scores = byScore((kind) => {
    const counts = merged.scores[kind];
    return addToHistogram(fadeHistogram(snapshot.scores[kind], counts.size > 0 ? kept : 1), counts);
  });
  const freshness = snapshot.freshness.map((share, j) => (merged.seen[j] > 0 ? 1 : share * kept));
  return { ...snapshot, clusters, categories, steps, scores, freshness };
}
