import type { Tree } from './boosting.js';

/** This many trees are always asked, however low the odds. */
const FIRST_TREES = 10;

/** Boosted trees, laid out flat to be asked quickly. */
export class Forest {
  /** For each node its feature, or -1 for a leaf, and the places of its two sides. */
  private readonly links: Int32Array;
  /** Its threshold, or what it adds. */
  private readonly numbers: Float32Array;
  private readonly roots: number[] = [];

  constructor(trees: readonly Tree[]) {
    const [links, numbers]: number[][] = [[], []];
    for (const tree of trees) {
      const root = numbers.length;
      this.roots.push(root);
      for (const node of tree) {
        const [feature, number, low, high] = typeof node === 'number' ? [-1, node, 0, 0] : node;
        links.push(feature, root + low, root + high);
        numbers.push(number);
      }
    }
    this.links = Int32Array.from(links);
    this.numbers = Float32Array.from(numbers);
  }

  /**
   * The log odds of the example whose features start at `at`.
   *
   * @param hopeless It stops early once the odds are below this, as those of most examples soon are.
   */
  odds(features: Float32Array, at: number, hopeless = -Infinity): number {
    const { links, numbers, roots } = this;
    let odds = 0;
    for (let tree = 0; tree < roots.length && (tree < FIRST_TREES || odds > hopeless); tree++) {
      let node = roots[tree];
      for (let feature = links[3 * node]; feature >= 0; feature = links[3 * node])
        node = links[3 * node + (features[at + feature] <= numbers[node] ? 1 : 2)];
      odds += numbers[node];
    }
    return odds;
  }
}
