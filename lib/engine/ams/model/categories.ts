import { shortHash } from '../../../hash.js';
import { sum } from '../../../maths/numbers.js';
import { LABELS } from '../../parameters/scoring.js';

/** How often each label of a nominal or binary variable was seen. */
export type Counts = Map<string, number>;

/** Counts by the variable's name. */
export type Categories = Map<string, Counts>;

/** Holds the weight of the labels that were too rare to keep. */
const OTHER = '';

const LONGEST_LABEL = 32;

/** A value as a label of bounded length. */
export function labelOf(value: string | number | boolean): string {
  const text = String(value);
  if (text === OTHER) return '""';
  return text.length <= LONGEST_LABEL ? text : `${text.slice(0, 24)}…${shortHash(text, 7)}`;
}

export function addLabel(into: Categories, variable: string, label: string, weight = 1): void {
  let counts = into.get(variable);
  if (!counts) into.set(variable, (counts = new Map<string, number>()));
  counts.set(label, (counts.get(label) ?? 0) + weight);
}

export function addCategories(into: Categories, other: Categories, factor = 1): Categories {
  for (const [variable, counts] of other) {
    for (const [label, weight] of counts) addLabel(into, variable, label, weight * factor);
  }
  return into;
}

/** The labels, commonest first. */
export function commonestFirst(counts: Counts = new Map()): string[] {
  return [...counts]
    .filter(([label]) => label !== OTHER)
    .sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1))
    .map(([label]) => label);
}

/** Keeps each variable's commonest labels, and pools the rest. */
export function boundCategories(categories: Categories, most: number): void {
  for (const [variable, counts] of categories) {
    if (counts.size <= most) continue;
    for (const label of commonestFirst(counts).slice(most)) {
      addLabel(categories, variable, OTHER, counts.get(label));
      counts.delete(label);
    }
  }
}

/** The chance of one variable's labels, overall and in each partition. */
export class LabelModel {
  /** The mean surprise of a label, which a reading without one is taken to have. */
  readonly entropy: number = 0;
  private readonly total: number;
  private readonly totals: number[];
  /** For each label, the share of readings that had it and that no partition stored. */
  private readonly unplaced = new Map<string, number>();

  constructor(
    readonly counts: Counts = new Map(),
    private readonly byPartition: readonly (Counts | undefined)[],
  ) {
    this.total = sum(counts.values());
    this.totals = byPartition.map((partitionCounts) => sum(partitionCounts?.values() ?? []));
    for (const [label, weight] of counts) {
      this.entropy -= (weight / this.total) * Math.log(this.chance(label));
      const placed = sum(byPartition.map((partitionCounts) => partitionCounts?.get(label) ?? 0));
      this.unplaced.set(label, Math.max(weight - placed, 0) / this.total);
    }
  }

  /** Where rare labels have been pooled, a new one is as likely as all of those together. */
  chance(label: string): number {
    const { counts } = this;
    const { unseen } = LABELS;
    return ((counts.get(label) ?? counts.get(OTHER) ?? 0) + unseen) / (this.total + unseen);
  }

  /** The chance in one partition, shrunk towards `overall`. A label whose readings keep being rejected becomes likelier in every partition. */
  chanceIn(partition: number, label: string, overall: number): number {
    const { prior } = LABELS;
    const counts = this.byPartition[partition];
    const seen = counts?.get(label) ?? (counts?.get(OTHER) ?? 0) * overall;
    return (
      (seen + prior * overall) / (this.totals[partition] + prior) + (this.unplaced.get(label) ?? 0)
    );
  }
}
