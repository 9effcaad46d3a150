import { indexOfMax, softmax } from '../../../maths/numbers.js';
import { zeros } from '../../../maths/vectors.js';
import type { GateSetup } from '../../setup.js';
import type { Point } from '../model/point.js';
import type { Cluster } from '../model/snapshot.js';
import { FuzzyController, UNLIKELY } from './fuzzy.js';
import type { Proximity } from './proximity.js';

/** Suitabilities closer than this are a tie, which the probability breaks. */
const TIE = 1e-9;

/** The paper's partition identification: picks the partition that a point resembles most. */
export class Selector {
  private readonly controller: FuzzyController;
  /** Added to the suitability of the partition that a reading was sent to. At 1, readings never move. */
  private readonly margin: number;
  /** The indices of the clusters whose partitions are available. */
  private readonly candidates: number[];
  // Working space, so that selecting allocates nothing.
  private readonly chances: Float64Array;
  private readonly distances: Float64Array;

  constructor(
    { partitions, gate }: GateSetup,
    private readonly clusters: readonly Cluster[],
    private readonly measure: Proximity,
  ) {
    this.controller = FuzzyController.for(gate.fuzzy);
    this.margin = gate.margin;
    const available = new Set(partitions.filter((p) => p.available).map(({ name }) => name));
    this.candidates = [...clusters.keys()].filter((k) => available.has(clusters[k].name));
    this.chances = zeros(this.candidates.length);
    this.distances = zeros(this.candidates.length);
  }

  /**
   * @param home The partition that the reading was sent to, if any.
   * @returns An index into the clusters.
   */
  select(point: Point, home: string | null): number {
    const { candidates, chances, distances, controller } = this;
    this.measure(point, candidates, chances, distances);
    const farthest = distances[indexOfMax(distances)] || 1;
    softmax(chances, chances);

    const margin = point.known === 0 ? 1 : this.margin;
    const likeliest = indexOfMax(chances);
    let best = likeliest;
    let highest = -Infinity;
    // Starting from the likeliest lets the controller skip most of the others.
    for (let turn = 0; turn < candidates.length; turn++) {
      const i = (likeliest + turn) % candidates.length;
      const atHome = margin > 0 && this.clusters[candidates[i]].name === home;
      if (!atHome && chances[i] < UNLIKELY && highest > controller.unlikelyAtBest) continue;
      const suitability =
        controller.suitability(chances[i], distances[i] / farthest) + (atHome ? margin : 0);
      const tied = suitability > highest - TIE && chances[i] > chances[best] + TIE;
      if (suitability > highest + TIE || tied) {
        best = i;
        highest = suitability;
      }
    }
    return candidates[best];
  }
}
