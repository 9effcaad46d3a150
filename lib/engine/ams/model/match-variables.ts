import { emptyHistogram } from '../../../maths/histogram.js';
import { projectMoments } from '../../../maths/moments.js';
import type { Row } from '../../../maths/sample.js';
import type { GateSetup } from '../../setup.js';
import {
  basisOf,
  describes,
  fitAxis,
  hasAxis,
  sampleName,
  withMeaning,
  type Axis,
} from './axes.js';
import type { Categories } from './categories.js';
import { sizeLimits } from './size-limits.js';
import { byScore, type Snapshot } from './snapshot.js';

/**
 * Forgets variables that are no longer judged, and gives an axis to those seen often enough.
 * @param replacements Axes that take the place of those of the same name, whose statistics start again.
 */
export function matchVariables(
  setup: GateSetup,
  snapshot: Snapshot,
  replacements: readonly Axis[],
): Snapshot {
  const { variables } = setup;
  const kept = snapshot.axes.filter((axis) => variables.some((v) => describes(axis, v)));
  const axes = kept.map((axis) => replacements.find(({ name }) => name === axis.name) ?? axis);
  const newVariables: Snapshot['newVariables'] = new Map();
  for (const [name, sample] of snapshot.newVariables) {
    const variable = variables.find((v) => sampleName(v) === name && hasAxis(v));
    if (!variable || kept.some((axis) => axis.name === variable.name)) continue;
    const values = sample.map(({ value }) => value);
    if (values.length < sizeLimits(setup).newValues) newVariables.set(name, sample);
    else axes.push(fitAxis(variable, values));
  }
  const labelled = (categories: Categories): Categories =>
    new Map(
      [...categories].filter(([name]) => variables.some((v) => v.name === name && !hasAxis(v))),
    );
  const categories = labelled(snapshot.categories);
  const unchanged =
    axes.length === snapshot.axes.length && axes.every((axis, j) => axis === snapshot.axes[j]);
  const named = axes.map((axis) => withMeaning(axis, variables));
  const hasOnlyAxes = snapshot.categories.size + snapshot.newVariables.size === 0;
  if (unchanged && hasOnlyAxes && named.every((axis, j) => axis === axes[j])) return snapshot;
  if (unchanged && categories.size === snapshot.categories.size)
    return { ...snapshot, axes: named, newVariables };

  const from = axes.map((axis) => snapshot.axes.indexOf(axis));
  const project = (rows: readonly Row[]): Row[] =>
    rows.map(({ key, z }) => ({ key, z: Float64Array.from(from, (j) => z[j] ?? NaN) }));
  const { regimeCandidate } = snapshot;
  // Scores on other axes would set a wrong threshold, but only the adaptive profile learns new ones.
  const relearns = !unchanged && !snapshot.paper && setup.gate.profile === 'adaptive';
  return {
    ...snapshot,
    axes: named,
    basis: basisOf(axes),
    dimension: snapshot.dimension || axes.length,
    freshness: from.map((j) => snapshot.freshness[j] ?? 1),
    extraVariance: from.map((j) => snapshot.extraVariance[j] ?? 0),
    warmUpDrift: from.map((j) => snapshot.warmUpDrift[j] ?? 0),
    clusters: snapshot.clusters.map((cluster) => ({
      name: cluster.name,
      moments: projectMoments(cluster.moments, from),
      categories: labelled(cluster.categories),
      sample: project(cluster.sample),
    })),
    categories,
    steps: projectMoments(snapshot.steps, from),
    scores: relearns ? byScore(emptyHistogram) : snapshot.scores,
    newVariables,
    rareStates: unchanged ? snapshot.rareStates : [],
    regimeCandidate: regimeCandidate && {
      ...regimeCandidate,
      sample: project(regimeCandidate.sample),
    },
  };
}
