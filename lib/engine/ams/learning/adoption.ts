import { WeirError } from '../../../errors.js';
import { addVector, fadeMoments } from '../../../maths/moments.js';
import { median, sum, trim } from '../../../maths/numbers.js';
import type { Row } from '../../../maths/sample.js';
import { REGIME } from '../../parameters/learning.js';
import type { GateSetup } from '../../setup.js';
import { addCategories } from '../model/categories.js';
import { matchPartitions } from '../model/match-partitions.js';
import { Model } from '../model/model.js';
import { pointAt } from '../model/point.js';
import { Population } from '../model/population.js';
import type { Snapshot } from '../model/snapshot.js';
import { histogramsOf } from '../scoring/calibration.js';
import { centroidProximity } from '../selection/proximity.js';
import { Selector } from '../selection/selector.js';
import { assessRegime } from './regime.js';

/** Folds the candidate's outliers, less the worst, into the partitions nearest to them. */
export function adopt(setup: GateSetup, snapshot: Snapshot): Snapshot {
  const { sample = [], outliers = 0 } = snapshot.regimeCandidate ?? {};
  const population = new Population(setup, snapshot);
  const selector = new Selector(setup, population.clusters, centroidProximity(population));
  const medians = snapshot.axes.map((_, j) => median(sample.map(({ z }) => z[j])));
  const rows = trim(sample, REGIME.trimmed, ({ z }) =>
    sum(z.map((value, j) => (value - medians[j]) ** 2 / population.variances[j] || 0)),
  );

  const weight = Math.max(outliers, population.overall.n * REGIME.adoptedShare);
  const clusters = snapshot.clusters.map((cluster) => ({
    ...cluster,
    moments: fadeMoments(cluster.moments, 1 - REGIME.adoptedShare),
    categories: addCategories(new Map(), cluster.categories, 1 - REGIME.adoptedShare),
  }));
  for (const { z } of rows) {
    const { moments } = clusters[selector.select(pointAt(z), null)];
    const filled = z.map((value, j) =>
      Number.isNaN(value) ? (medians[j] ?? moments.mean[j]) : value,
    );
    addVector(moments, filled, weight / rows.length);
  }
  const adopted = {
    ...snapshot,
    clusters,
    regimeCandidate: null,
    adoptions: snapshot.adoptions + 1,
  };
  return snapshot.axes.length > 0 ? recalibrate(setup, adopted, sample) : adopted;
}

/** The recorded levels are those of the old partitions. Kept, they would go on rejecting the new regime. */
function recalibrate(setup: GateSetup, snapshot: Snapshot, sample: readonly Row[]): Snapshot {
  const { mixture } = new Model(setup, snapshot);
  const scored = sample.map(({ z }) => ({ level: mixture.score(pointAt(z)) }));
  const { level } = histogramsOf(scored, setup.gate.rejectRate);
  return { ...snapshot, scores: { ...snapshot.scores, level } };
}

/**
 * Adopts the new regime at the operator's word, even one that was refused as a stuck sensor.
 * @throws WeirError if there is none.
 */
export function approveRegime(setup: GateSetup, snapshot: Snapshot): Snapshot {
  if (!assessRegime(setup, snapshot)) throw new WeirError('There is no new regime to adopt.');
  return adopt(setup, matchPartitions(setup, snapshot));
}
