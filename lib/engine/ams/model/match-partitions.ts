import { addMoments, cell, emptyMoments, fadeMoments } from '../../../maths/moments.js';
import { indexOfMax, sum } from '../../../maths/numbers.js';
import type { GateSetup } from '../../setup.js';
import { addCategories, type Categories } from './categories.js';
import type { Cluster, Snapshot } from './snapshot.js';

/**
 * Gives a snapshot exactly the configured partitions, in their order. A removed partition's
 * readings still count as normal, in its nearest neighbour. A new one takes half of the widest.
 */
export function matchPartitions({ partitions }: GateSetup, snapshot: Snapshot): Snapshot {
  const names = partitions.map(({ name }) => name);
  const { clusters: before } = snapshot;
  if (names.length === before.length && names.every((name, k) => before[k].name === name)) {
    return snapshot;
  }
  const clusters = before.filter(({ name }) => names.includes(name));
  const removed = before.filter(({ name }) => !names.includes(name));
  // Sorted, so that gates whose configurations differ only in order agree.
  for (const name of names.filter((n) => !before.some((cluster) => cluster.name === n)).sort()) {
    const renamed = removed.shift();
    if (renamed) clusters.push({ ...renamed, name });
    else {
      const widest = indexOfMax(clusters.map(totalScatter));
      clusters.splice(widest, 1, ...split(clusters[widest], name));
    }
  }
  for (const orphan of removed) {
    const nearest = indexOfMax(clusters.map((cluster) => -squaredDistance(cluster, orphan)));
    clusters[nearest] = join(clusters[nearest], orphan);
  }
  clusters.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
  return { ...snapshot, clusters };
}

function totalScatter({ moments: { n, mean, scatter } }: Cluster): number {
  return sum(mean.map((_, j) => scatter[cell(j, j)])) + n * 1e-9;
}

function squaredDistance(a: Cluster, b: Cluster): number {
  return sum(a.moments.mean.map((mean, j) => (mean - b.moments.mean[j]) ** 2));
}

function join(host: Cluster, guest: Cluster): Cluster {
  const moments = emptyMoments(host.moments.mean.length);
  const categories: Categories = new Map();
  for (const part of [host, guest]) {
    addMoments(moments, part.moments);
    addCategories(categories, part.categories);
  }
  return { ...host, moments, categories };
}

/** The two halves of a normal distribution, cut at the mean of its widest axis. */
function split(cluster: Cluster, name: string): Cluster[] {
  const { n, mean, scatter } = cluster.moments;
  const widest = indexOfMax(mean.map((_, j) => scatter[cell(j, j)]));
  const reach = Math.sqrt(2 / Math.PI / (n * scatter[cell(widest, widest)]));
  const offset = mean.map((_, j) => (reach < Infinity ? reach * scatter[cell(j, widest)] : 0));
  return [cluster.name, name].map((owner, half) => {
    const side = half === 0 ? -1 : 1;
    const moments = fadeMoments(cluster.moments, 0.5);
    for (let i = 0; i < mean.length; i++) {
      moments.mean[i] += side * offset[i];
      for (let j = 0; j <= i; j++) moments.scatter[cell(i, j)] -= moments.n * offset[i] * offset[j];
    }
    return {
      name: owner,
      moments,
      categories: splitCategories(cluster.categories, reach < Infinity ? null : half),
      sample: cluster.sample.filter(({ z }) => side * (z[widest] - mean[widest]) > 0),
    };
  });
}

/** Halves the counts; where no axis tells the halves apart, each takes every other label. */
function splitCategories(categories: Categories, half: number | null): Categories {
  const halved = addCategories(new Map(), categories, half === null ? 0.5 : 1);
  for (const counts of half === null ? [] : halved.values()) {
    for (const [i, label] of [...counts.keys()].sort().entries()) {
      if (i % 2 !== half) counts.delete(label);
    }
  }
  return halved;
}
