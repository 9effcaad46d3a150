import { hasTags, type Tags } from '../model/reading.js';
import { typeStacks, viewOf, type Stack } from '../store/stack.js';
import { countedIn } from '../model/edit-counts.js';
import { isRejected } from '../model/resolve.js';
import { valueIn } from '../model/row.js';
import { rawReadingOf, readingOf, type StoredReading } from '../model/stored-reading.js';
import { between, EVERYTHING, is, type Skipping } from '../store/lake/filter.js';
import { scan } from '../store/lake/scan.js';
import type { Schema } from '../store/lake/schema.js';
import type { QueryResult } from '../store/lake/sql/result.js';
import { parseWhere } from '../store/lake/where.js';
import { Tally, type Outcome } from '../model/tally/tally.js';
import type { TimeRange } from './filters.js';
import { asCounted } from '../store/lake/transaction.js';
import { viewLake } from './lake.js';
import { waitingPayloads } from './quarantine.js';

export interface ReadingsFilter extends TimeRange {
  /** The device type. Default: the one that the stack is a view of. */
  readonly type?: string;
  /** Default: every partition, removed ones too. */
  readonly partitions?: readonly string[];
  readonly device?: string;
  /** Each of these must be among a reading's tags. */
  readonly tags?: Tags;
  /** Comparisons of clean values with constants, such as `co2 > 1200 and door = true`. */
  readonly where?: string;
  /** Gives each reading its `raw` values too, and includes the readings that were rejected whole. */
  readonly raw?: boolean;
  /** Is told how much of the lake is read and how much is skipped. */
  readonly skipping?: Skipping;
}

/** Stored readings in time order, in today's units, and as every edit so far has left them. */
export async function* readings(
  stack: Stack,
  filter: ReadingsFilter = {},
): AsyncGenerator<StoredReading> {
  yield* (await selectReadings(stack, filter)).readings;
}

/** Like `readings`, with the variables, tags and partitions that they can have. @throws UsageError */
export async function selectReadings(
  stack: Stack,
  { device, partitions, from, to, where, tags, raw, skipping, type }: ReadingsFilter = {},
): Promise<{ schema: Schema; readings: AsyncGenerator<StoredReading> }> {
  const view = await viewLake(viewOf(stack, { type }));
  const all = [
    between('time', from, to),
    partitions ? { any: partitions.map((name) => is('partition', '=', name)) } : EVERYTHING,
    where === undefined ? EVERYTHING : parseWhere(where, view.schema.variables),
  ];
  async function* selected(): AsyncGenerator<StoredReading> {
    const rows = scan(view, { device, filter: { all }, of: raw ? 'all' : undefined, skipping });
    for await (const shown of rows)
      if (hasTags(shown.row.tags, tags)) yield raw ? rawReadingOf(shown) : readingOf(shown);
  }
  return { schema: view.schema, readings: selected() };
}

/** The configured variables, tags and partitions, and the removed ones that readings still have. */
export async function storedSchema(stack: Stack): Promise<Schema> {
  return (await viewLake(stack)).schema;
}

/** Counts what is stored by reading all of it, where `status` gives the running statistics. */
export async function recount(stack: Stack): Promise<Outcome> {
  const { config } = stack;
  const tally = new Tally(config);
  const view = await viewLake(stack);
  for await (const resolved of scan(view, { of: 'all' })) {
    for (const counted of countedIn(asCounted(resolved, view.edits))) tally.adjust(counted, 1);
    const values = config.variables.map(({ name }) => valueIn(resolved.values, name));
    if (!isRejected(resolved)) tally.addValues(resolved.row.partition, values);
  }
  for await (const { kind, reason } of waitingPayloads(stack, view.edits)) {
    if (kind === 'reading') tally.adjust({ invalid: reason }, 1);
  }
  return tally.outcome();
}

/**
 * Runs DuckDB's SQL on the lake. Each device type is a table of that name, with the columns of a raw
 * export. `TYPE_rejected` has the readings that were rejected whole.
 *
 * @param skipping Is told how much of the lake is read and how much is skipped.
 */
export async function* query(
  stack: Stack,
  sql: string,
  skipping?: Skipping,
): AsyncGenerator<QueryResult> {
  const { runQuery } = await import('../store/lake/sql/run.js');
  yield* runQuery(await Promise.all(typeStacks(stack).map(viewLake)), sql, skipping);
}
