import { typeStacks, type Stack } from '../store/stack.js';
import type { Skipping } from '../store/lake/filter.js';
import type { QueryResult } from '../store/lake/sql/result.js';
import { viewLake } from './lake.js';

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
  const [{ runQuery }, views] = await Promise.all([
    import('../store/lake/sql/run.js'),
    Promise.all(typeStacks(stack).map(viewLake)),
  ]);
  yield* runQuery(views, sql, skipping);
}
