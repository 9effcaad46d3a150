import { FuzzyController, UNLIKELY } from './fuzzy.js';
import { cell, variance } from '../../maths/moments.js';
import { indexOfMax, softmax } from '../../maths/numbers.js';
import type { Point } from '../model/point.js';
import type { Population } from '../model/population.js';
import type { GateSetup } from '../model/snapshot.js';
import { zeros } from '../../maths/vectors.js';

/** Suitabilities closer than this are a tie, which the probability breaks. */
const TIE = 1e-9;

/** The partition identification scheme: picks the partition that a point resembles most. */
export class Selector {
  private readonly controller: FuzzyController;
  private readonly margin: number;
  /** The clusters that may be chosen. */
  private readonly open: number[];
  /** For each axis, what turns a squared difference into weighted overall variances. */
  private readonly units: Float64Array;
  /** Partition by partition, the mean and then the variance of each axis. */
  private readonly shapes: Float64Array;
  private readonly temperature: number;
  private readonly logChances: Float64Array;
  private readonly chances: Float64Array;
  private readonly distances: Float64Array;

  constructor(
    { partitions, gate }: GateSetup,
    private readonly population: Population,
  ) {
    const { clusters, layout, variances, pooled } = population;
    const size = layout.axes.length;
    this.controller = FuzzyController.for(gate.fuzzy);
    this.margin = gate.margin;
    const available = new Set(partitions.filter((p) => p.available).map(({ name }) => name));
    this.open = [...clusters.keys()].filter((k) => available.has(clusters[k].name));
    this.logChances = zeros(clusters.length);
    this.chances = zeros(this.open.length);
    this.distances = zeros(this.open.length);

    this.units = zeros(size);
    this.shapes = zeros(2 * size * clusters.length);
    let within = 0;
    for (let j = 0; j < size; j++) {
      this.units[j] = layout.weights[j] / variances[j];
      within += (pooled[cell(j, j)] * this.units[j]) / size;
      for (let k = 0; k < clusters.length; k++) {
        this.shapes[2 * (k * size + j)] = clusters[k].moments.mean[j];
        this.shapes[2 * (k * size + j) + 1] = variance(clusters[k].moments, j);
      }
    }
    this.temperature = 2 * Math.max(within, 1e-3);
  }

  /**
   * @param home The partition that the reading was sent to, if any.
   * @param logDensities Each partition's own density, which the paper profile selects by.
   * @returns An index into the population's clusters.
   */
  select(point: Point, home: string | null, logDensities: Float64Array | null): number {
    const { open, chances, distances, controller } = this;
    if (logDensities) this.measureAsPublished(point, logDensities);
    else this.measure(point);
    const farthest = distances[indexOfMax(distances)] || 1;
    softmax(chances, chances);

    const margin = point.known === 0 ? 1 : this.margin;
    const likeliest = indexOfMax(chances);
    let best = likeliest;
    let highest = -Infinity;
    // Starting from the likeliest lets the controller skip most of the others.
    for (let turn = 0; turn < open.length; turn++) {
      const i = (likeliest + turn) % open.length;
      const atHome = margin > 0 && this.population.clusters[open[i]].name === home;
      if (!atHome && chances[i] < UNLIKELY && highest > controller.unlikelyAtBest) continue;
      const suitability =
        controller.suitability(chances[i], distances[i] / farthest) + (atHome ? margin : 0);
      const tied = suitability > highest - TIE && chances[i] > chances[best] + TIE;
      if (suitability > highest + TIE || tied) {
        best = i;
        highest = suitability;
      }
    }
    return open[best];
  }

  /**
   * One variance for all partitions, or the widest would win everything. The distance stands in
   * for Eq. 3 without stored vectors: the largest root mean square difference on any axis.
   */
  private measure({ z, labels }: Point): void {
    const { open, units, shapes, logChances } = this;
    if (labels.length > 0) this.population.addLabelChances(labels, logChances.fill(0));
    for (let i = 0; i < open.length; i++) {
      let squares = 0;
      let widest = 0;
      for (let j = 0, at = 2 * open[i] * z.length; j < z.length; j++, at += 2) {
        const square = (z[j] - shapes[at]) * (z[j] - shapes[at]);
        if (Number.isNaN(square)) continue;
        squares += square * units[j];
        const reach = (square + shapes[at + 1]) * units[j];
        if (reach > widest) widest = reach;
      }
      this.chances[i] = logChances[open[i]] - squares / this.temperature;
      this.distances[i] = Math.sqrt(widest);
    }
  }

  /** Eq. 3, the mean Chebyshev distance, over a uniform sample of each partition. */
  private measureAsPublished({ z }: Point, logDensities: Float64Array): void {
    for (const [i, k] of this.open.entries()) {
      const { sample, moments } = this.population.clusters[k];
      let total = sample.length > 0 ? 0 : this.chebyshev(z, moments.mean);
      for (const row of sample) total += this.chebyshev(z, row.z) / sample.length;
      this.chances[i] = logDensities[k];
      this.distances[i] = total;
    }
  }

  private chebyshev(a: Float64Array, b: Float64Array): number {
    let widest = 0;
    for (let j = 0; j < a.length; j++) {
      const square = (a[j] - b[j]) ** 2 * this.units[j];
      if (square > widest) widest = square;
    }
    return Math.sqrt(widest);
  }
}
