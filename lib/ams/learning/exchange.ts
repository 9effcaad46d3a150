import { addCategories, boundCategories } from '../model/categories.js';
import { fadeHistogram } from '../../maths/histogram.js';
import { addMoments, fadeMoments } from '../../maths/moments.js';
import { adopt, adoptsByItself, assessRegime, heldBack, watchRegime } from './regime.js';
import { matchPartitions, matchVariables } from '../model/reshape.js';
import { boundSample, offer } from '../../maths/sample.js';
import { byScore, emptyCluster, emptyDelta, roomFor, SCORES } from '../model/snapshot.js';
import type { Cluster, Delta, GateSetup, Room, Snapshot } from '../model/snapshot.js';

const HALF_LIFE_READINGS = 4000;
/** However busy the fleet is, it remembers more than its last minute. */
const HALF_LIFE_EXCHANGES = 120;
/** A quiet partition keeps the weight of this many readings. */
const LEAST_WEIGHT = 30;

/**
 * Merges what the gates have learned into the next snapshot, and brings it in line with the
 * configuration. The order of the deltas makes no difference. Those made on other axes, just
 * before a variable came or went, are passed over.
 */
export function exchange(setup: GateSetup, snapshot: Snapshot, deltas: Iterable<Delta>): Snapshot {
  const room = roomFor(setup);
  const news = emptyDelta(snapshot, snapshot.paper);
  addDraws(news, snapshot, room);
  for (const delta of deltas) {
    addDraws(news, delta, room);
    if (delta.basis === news.basis && delta.paper === news.paper) addDelta(news, delta, room);
  }
  for (const draws of news.newcomers.values()) boundSample(draws, room.draws);

  let next: Snapshot = { ...matchPartitions(setup, snapshot), newcomers: news.newcomers };
  if (news.judged > 0 || news.clusters.length > 0) {
    next = { ...next, exchanges: next.exchanges + 1 };
    if (!next.paper) next = watchRegime(next, news, room);
    const held = heldBack(setup, next);
    if (held === 'threshold') for (const kind of SCORES) news.scores[kind].clear();
    if (held !== 'everything') next = learn(next, news, room);
  }
  if (adoptsByItself(setup, assessRegime(setup, next))) next = adopt(setup, next);
  return matchVariables(setup, next);
}

function addDraws(into: Delta, { newcomers }: Delta | Snapshot, room: Room): void {
  for (const [name, draws] of newcomers) {
    const all = into.newcomers.get(name) ?? [];
    into.newcomers.set(name, all);
    for (const draw of draws) offer(all, draw, room.draws);
  }
}

function addDelta(into: Delta, delta: Delta, room: Room): void {
  into.judged += delta.judged;
  into.outliers += delta.outliers;
  delta.seen.forEach((count, j) => (into.seen[j] += count));
  for (const cluster of delta.clusters) {
    let own = into.clusters.find(({ name }) => name === cluster.name);
    if (!own) into.clusters.push((own = emptyCluster(cluster.name, into.seen.length)));
    addCluster(own, cluster, room);
  }
  addCategories(into.categories, delta.categories);
  addMoments(into.steps, delta.steps);
  for (const kind of SCORES) addCounts(into.scores[kind], delta.scores[kind]);
  addCounts(into.devices, delta.devices);
  addCounts(into.strains, delta.strains);
  for (const row of delta.outlierSample) offer(into.outlierSample, row, room.outlierRows);
}

function addCounts(into: Map<number, number>, counts: Map<number, number>): void {
  counts.forEach((count, key) => into.set(key, (into.get(key) ?? 0) + count));
}

function addCluster(into: Cluster, other: Cluster, room: Room): void {
  addMoments(into.moments, other.moments);
  addCategories(into.categories, other.categories);
  for (const row of other.sample) offer(into.sample, row, room.clusterRows);
}

function learn(snapshot: Snapshot, news: Delta, room: Room): Snapshot {
  const accepted = news.judged - news.outliers;
  const halfLives = Math.min(accepted / HALF_LIFE_READINGS, 1 / HALF_LIFE_EXCHANGES);
  const kept = snapshot.paper ? 1 : 2 ** -halfLives;

  const clusters = snapshot.clusters.map(({ name, moments, categories, sample }) => {
    const factor = Math.min(1, Math.max(kept, LEAST_WEIGHT / moments.n));
    const cluster = {
      name,
      moments: fadeMoments(moments, factor),
      categories: addCategories(new Map(), categories, factor),
      sample: [...sample],
    };
    const added = news.clusters.find((other) => other.name === name);
    if (added) addCluster(cluster, added, room);
    boundCategories(cluster.categories, room.clusterLabels);
    boundSample(cluster.sample, room.clusterRows);
    return cluster;
  });
  const categories = addCategories(
    addCategories(new Map(), snapshot.categories, kept),
    news.categories,
  );
  boundCategories(categories, room.labels);
  // The paper's threshold is fixed, and it knows nothing of devices.
  if (snapshot.paper) return { ...snapshot, clusters, categories };

  const steps = fadeMoments(snapshot.steps, news.steps.n > 0 ? kept : 1);
  addMoments(steps, news.steps);
  const scores = byScore((kind) => {
    const histogram = fadeHistogram(snapshot.scores[kind], news.scores[kind].size > 0 ? kept : 1);
    news.scores[kind].forEach((count, bin) => (histogram[bin] += count));
    return histogram;
  });
  const freshness = snapshot.freshness.map((share, j) => (news.seen[j] > 0 ? 1 : share * kept));
  return { ...snapshot, clusters, categories, steps, scores, freshness };
}
