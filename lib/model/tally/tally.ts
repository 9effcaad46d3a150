import * as z from 'zod';
import type { Config } from '../../config/config.js';
import { NO_MARKS, storedValues, type Mark } from '../mark.js';
import type { Value, Verdict } from '../reading.js';
import { unitOf } from '../units/recorded.js';
import { holdsNumbers } from '../../config/kinds.js';
import type { Counted } from '../edit-counts.js';
import * as is from '../fields.js';
import {
  addStats,
  addValue,
  emptyStats,
  standardDeviation,
  statsSchema,
  type RunningStats,
} from './running-stats.js';

type TallySetup = Pick<Config, 'partitions' | 'variables'>;

/** A variable has statistics of its own for each unit that it has been in. */
export const variableStats = z.tuple([is.text, statsSchema.extend({ unit: is.text.optional() })]);
export type VariableStats = z.infer<typeof variableStats>;

/** A tally as plain JSON. Everything is by name, so it outlives a change of configuration. */
export const tallySchema = z.object({
  rejected: is.number,
  invalid: is.number,
  flagged: is.number,
  reasons: z.array(z.tuple([is.text, is.number])),
  marks: is.list(is.mark.extend({ count: is.number })),
  /** Each partition's name, its count of readings, and its statistics. */
  partitions: z.array(z.tuple([is.text, is.number, z.array(variableStats)])),
});
export type TallyData = is.Of<typeof tallySchema>;

type MarkCount = TallyData['marks'][number];

interface PartitionOutcome {
  readonly name: string;
  readonly count: number;
  /** For each numeric variable; null where the partition holds no value of it. */
  readonly mean: Record<string, number | null>;
  readonly std: Record<string, number | null>;
}

/** What `weir replay --json` and `npm start -- --json` print. */
export interface Outcome {
  readonly rows: number;
  readonly accepted: number;
  readonly rejected: number;
  readonly invalid: number;
  /** Of the accepted, those that observe-only mode would have rejected. */
  readonly flagged: number;
  /** How many were refused or flagged for each reason. */
  readonly reasons: Record<string, number>;
  /** Values of accepted readings that are in the quarantine. */
  readonly withheld: number;
  /** Values that are stored with that mark. */
  readonly suspect: number;
  /** Those two by variable and reason, commonest first, with the bad values that observe-only mode stored. */
  readonly marks: MarkCount[];
  readonly variables: { name: string; type: string; unit?: string }[];
  readonly partitions: PartitionOutcome[];
}

interface Contents {
  count: number;
  readonly byKey: Map<string, VariableStats>;
  /** The stats of the configured variables and units, in their order. */
  readonly columns: RunningStats[];
}

/** All-time counts of verdicts, and the stats of what each partition holds. Tallies add. */
export class Tally {
  private readonly counts = { rejected: 0, invalid: 0, flagged: 0 };
  private readonly reasons = new Map<string, number>();
  /** A count can be negative in a delta, which takes some back. */
  private readonly marks = new Map<string, MarkCount>();
  private readonly partitions = new Map<string, Contents>();

  constructor(private readonly setup: TallySetup) {}

  /** @param values In the configured order. They and `marks` are needed only for an accepted reading. */
  add(verdict: Verdict, values: readonly Value[] = [], marks: readonly Mark[] = NO_MARKS): void {
    if (verdict.reason !== null) this.countReason(verdict.reason, 1);
    if (verdict.verdict !== 'accepted') {
      this.counts[verdict.verdict]++;
      return;
    }
    if (verdict.reason !== null) this.counts.flagged++;
    this.contents(verdict.partition).count++;
    // A flagged reading counts whole, as a rejected one does.
    const counted = verdict.reason === null ? marks : marks.filter(({ withheld }) => withheld);
    for (const mark of counted) this.countMark(mark, 1);
    this.addValues(verdict.partition, storedValues(this.setup.variables, values, counted));
  }

  /** Adds clean values to a partition's statistics, and counts nothing. */
  addValues(partition: string, stored: readonly Value[]): void {
    const { columns } = this.contents(partition);
    for (let i = 0; i < stored.length; i++) {
      const value = stored[i];
      if (typeof value === 'number') addValue(columns[i], value);
    }
  }

  /** Changes one count, as an edit has. It leaves the partitions' statistics as they are. */
  adjust(counted: Counted, change: number): void {
    if ('mark' in counted) this.countMark(counted.mark, change);
    else if ('accepted' in counted) this.contents(counted.accepted).count += change;
    else {
      const [[verdict, reason]] = Object.entries(counted) as [keyof Tally['counts'], string][];
      this.counts[verdict] += change;
      this.countReason(reason, change);
    }
  }

  merge(other: TallyData): this {
    this.counts.rejected += other.rejected;
    this.counts.invalid += other.invalid;
    this.counts.flagged += other.flagged;
    for (const [reason, count] of other.reasons) this.countReason(reason, count);
    for (const mark of other.marks) this.countMark(mark, mark.count);
    for (const [name, count, variables] of other.partitions) {
      const contents = this.contents(name);
      contents.count += count;
      for (const [variable, stats] of variables) {
        addStats(statsIn(contents.byKey, variable, stats.unit), stats);
      }
    }
    return this;
  }

  toData(): TallyData {
    return {
      ...this.counts,
      reasons: [...this.reasons],
      marks: [...this.marks.values()],
      partitions: [...this.partitions].map(([name, { count, byKey }]) => [
        name,
        count,
        [...byKey.values()]
          .filter(([, { n }]) => n > 0)
          .map(([variable, m]) => [variable, { ...m }]),
      ]),
    };
  }

  /** Lists the configured partitions, then any removed one that still holds readings. */
  outcome(): Outcome {
    const { partitions, variables } = this.setup;
    const names = new Set([...partitions.map(({ name }) => name), ...this.partitions.keys()]);
    const outcomes = [...names].map((name) => this.describe(name));
    const accepted = total(outcomes);
    const marks = commonestFirst(this.marks, ({ count }) => count).map(([, mark]) => mark);
    return {
      rows: accepted + this.counts.rejected + this.counts.invalid,
      accepted,
      ...this.counts,
      reasons: Object.fromEntries(commonestFirst(this.reasons, (count) => count)),
      withheld: total(marks.filter(({ withheld }) => withheld)),
      suspect: total(marks.filter(({ quality }) => quality === 'suspect')),
      marks,
      variables: variables.map((variable) => ({
        name: variable.name,
        type: variable.type,
        ...('unit' in variable && { unit: variable.unit }),
      })),
      partitions: outcomes,
    };
  }

  private describe(name: string): PartitionOutcome {
    const contents = this.partitions.get(name);
    const { variables } = this.setup;
    const each = (measure: (stats: RunningStats) => number): Record<string, number | null> =>
      Object.fromEntries(
        variables.flatMap((variable, i) => {
          const stats = contents?.columns[i];
          return holdsNumbers(variable) ? [[variable.name, stats?.n ? measure(stats) : null]] : [];
        }),
      );
    return {
      name,
      count: contents?.count ?? 0,
      mean: each(({ mean }) => mean),
      std: each(standardDeviation),
    };
  }

  private contents(partition: string): Contents {
    let contents = this.partitions.get(partition);
    if (!contents) {
      const byKey: Contents['byKey'] = new Map();
      const columns = this.setup.variables.map((variable) =>
        statsIn(byKey, variable.name, unitOf(variable)),
      );
      contents = { count: 0, byKey, columns };
      this.partitions.set(partition, contents);
    }
    return contents;
  }

  private countMark({ variable, quality, reason, withheld }: Mark, added: number): void {
    const key = JSON.stringify([variable, quality, reason, withheld]);
    const count = (this.marks.get(key)?.count ?? 0) + added;
    if (count === 0) this.marks.delete(key);
    else this.marks.set(key, { variable, quality, reason, withheld, count });
  }

  private countReason(reason: string, count: number): void {
    this.reasons.set(reason, (this.reasons.get(reason) ?? 0) + count);
  }
}

function total(entries: readonly { count: number }[]): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

/** Leaves out what has no count above 0. */
function commonestFirst<T>(entries: Map<string, T>, countOf: (entry: T) => number): [string, T][] {
  return [...entries]
    .filter(([, entry]) => countOf(entry) > 0)
    .sort(([a, m], [b, n]) => countOf(n) - countOf(m) || (a < b ? -1 : 1));
}

/** A variable's statistics in one unit. They start empty if `byKey` has none yet. */
function statsIn(byKey: Contents['byKey'], variable: string, unit?: string): RunningStats {
  const key = JSON.stringify([variable, unit]);
  const entry = byKey.get(key) ?? [variable, { unit, ...emptyStats() }];
  byKey.set(key, entry);
  return entry[1];
}
