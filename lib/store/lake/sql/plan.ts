/**
 * Finds from DuckDB's own parse of a query which rows of each table it can need. Whatever is not
 * understood here rules nothing out, so a query may fetch too much and never too little.
 */
import type { DuckDBConnection } from '@duckdb/node-api';
import { UsageError } from '../../../errors.js';
import type { ExportColumn } from '../../../ingest/files/write/record.js';
import { EVERYTHING, type Field, type Filter, type Operator } from '../filter.js';
import { caseless } from './duckdb.js';

/** The parts of DuckDB's syntax tree that matter here. */
interface Node {
  readonly type?: string;
  readonly class?: string;
  readonly from_table?: Node;
  readonly where_clause?: Node;
  readonly table_name?: string;
  readonly alias?: string;
  readonly column_name_alias?: string[];
  readonly column_names?: string[];
  readonly function_name?: string;
  readonly children?: Node[];
  readonly query?: Node;
  readonly left?: Node;
  readonly right?: Node;
  readonly input?: Node;
  readonly lower?: Node;
  readonly upper?: Node;
}

interface Parse {
  readonly error: boolean;
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: { node: object }[];
}

/** Each comparison, and what it becomes when its sides are swapped. */
const OPERATORS: Record<string, [Operator, Operator] | undefined> = {
  COMPARE_EQUAL: ['=', '='],
  COMPARE_NOTEQUAL: ['!=', '!='],
  COMPARE_LESSTHAN: ['<', '>'],
  COMPARE_LESSTHANOREQUALTO: ['<=', '>='],
  COMPARE_GREATERTHAN: ['>', '<'],
  COMPARE_GREATERTHANOREQUALTO: ['>=', '<='],
};

/** How a constant `x` becomes a value that a filter can compare with a column, where that is no number. */
const CASTS: Partial<Record<ExportColumn['type'], string>> = {
  text: "CASE WHEN typeof(x) = 'VARCHAR' THEN x END",
  time: 'epoch_us(TRY_CAST(x AS TIMESTAMPTZ)) / 1000',
};

/** Functions that give the same for the same arguments, all through one transaction. */
const STEADY = /^([-+*/]|now|today|trunc|date_trunc|to_[a-z]+s)$/;

/** Functions that name a table in a string. */
const INDIRECT = /^(query|query_table|json_execute_serialized_sql|histogram(_values)?)$/;

/**
 * @param tables The columns of each, by its name.
 * @returns A filter for each table that the query reads.
 */
export async function planQuery(
  db: DuckDBConnection,
  sql: string,
  tables: ReadonlyMap<string, readonly ExportColumn[]>,
): Promise<Map<string, Filter>> {
  const { error, error_type: kind, error_message: message, statements } = await parse(db, sql);
  if (kind === 'parser') throw new UsageError(`That is not valid SQL: ${message}`);
  if (!error && !statements?.length) throw new UsageError('The query is empty.');
  const nodes = [...nodesOf(statements)];
  const isOpaque = error || nodes.some(hidesTables);

  const filters = new Map<string, Filter>();
  for (const [name, columns] of tables) {
    const any = isOpaque ? [EVERYTHING] : [];
    for (const table of nodes.filter(
      (node) => caseless(node.table_name ?? '') === caseless(name),
    )) {
      const where = nodes.find((node) => node.from_table === table)?.where_clause;
      const isPlain = where && !table.column_name_alias?.length;
      any.push(isPlain ? await new Conditions(db, table, columns).read(where) : EVERYTHING);
    }
    if (any.length > 0) filters.set(name, { any });
  }
  return filters;
}

function hidesTables({ type, query, function_name: name = '' }: Node): boolean {
  return (type === 'SHOW_REF' && !query) || INDIRECT.test(caseless(name));
}

async function parse(db: DuckDBConnection, sql: string): Promise<Parse> {
  const tree = await answerTo(db, 'SELECT json_serialize_sql($1::VARCHAR)', sql);
  // A position can be too large for a number of JavaScript's, and DuckDB would not take it back.
  return JSON.parse(tree as string, (key, value: unknown) =>
    key.startsWith('query_location') ? undefined : value,
  ) as Parse;
}

/** The one cell that a query gives. */
async function answerTo(db: DuckDBConnection, sql: string, ...values: string[]): Promise<unknown> {
  return (await db.runAndReadAll(sql, values)).getRows()[0][0];
}

function* nodesOf(tree: unknown): Generator<Node> {
  if (typeof tree !== 'object' || tree === null) return;
  yield tree;
  for (const child of Object.values(tree)) yield* nodesOf(child);
}

/** Reads the WHERE clause of a SELECT from one table. */
class Conditions {
  constructor(
    private readonly db: DuckDBConnection,
    private readonly table: Node,
    private readonly columns: readonly ExportColumn[],
  ) {}

  async read(condition: Node): Promise<Filter> {
    const { type = '', children = [], left, right, input, lower, upper } = condition;
    const operators = OPERATORS[type];
    const parts: Filter[] = [];
    if (operators) {
      parts.push(await this.compare(left, operators[0], right));
      parts.push(await this.compare(right, operators[1], left));
    } else if (type === 'COMPARE_BETWEEN') {
      parts.push(await this.compare(input, '>=', lower), await this.compare(input, '<=', upper));
    } else if (type === 'COMPARE_IN') {
      for (const item of children.slice(1)) parts.push(await this.compare(children[0], '=', item));
    } else if (type === 'CONJUNCTION_AND' || type === 'CONJUNCTION_OR') {
      for (const child of children) parts.push(await this.read(child));
    }
    return type === 'COMPARE_IN' || type === 'CONJUNCTION_OR' ? { any: parts } : { all: parts };
  }

  private async compare(side: Node | undefined, operator: Operator, other?: Node): Promise<Filter> {
    const column = this.columnOf(side);
    const field = column && fieldOf(column);
    if (!field || !other || !isConstant(other)) return EVERYTHING;
    // Text has other orders in SQL than here, but the same equality.
    if (column.type === 'text' && operator !== '=') return EVERYTHING;
    const value = await this.evaluate(other, column.type);
    return value === undefined ? EVERYTHING : { field, operator, value };
  }

  private columnOf({ column_names: path = [] }: Node = {}): ExportColumn | undefined {
    const [name, qualifier = '', ...more] = path.map(caseless).toReversed();
    const tableName = caseless(this.table.alias || (this.table.table_name ?? ''));
    if (more.length > 0 || (path.length === 2 && qualifier !== tableName)) return undefined;
    return this.columns.find((column) => caseless(column.name) === name);
  }

  /** Has DuckDB work a constant out, so that a date or a decimal means what it will in the query. */
  private async evaluate(
    constant: Node,
    type: ExportColumn['type'],
  ): Promise<number | string | undefined> {
    const { db } = this;
    const { statements: [statement] = [] } = await parse(db, 'SELECT 1');
    const node = { ...statement.node, select_list: [constant] };
    const tree = JSON.stringify({ error: false, statements: [{ ...statement, node }] });
    const select = await answerTo(db, 'SELECT json_deserialize_sql($1::JSON)', tree);
    const cast = CASTS[type] ?? 'TRY_CAST(x AS DOUBLE)';
    const value = await answerTo(db, `SELECT ${cast} FROM (${select as string}) AS constant(x)`);
    return typeof value === 'string' || Number.isFinite(value)
      ? (value as number | string)
      : undefined;
  }
}

/** The field whose range the table's log has, if the column is one. */
function fieldOf({ type, holds }: ExportColumn): Field | undefined {
  if (holds?.part === 'field') return holds.name === 'flag' ? undefined : (holds.name as Field);
  return holds?.part === 'value' && type === 'number' ? { variable: holds.name } : undefined;
}

function isConstant(expression: Node): boolean {
  return [...nodesOf(expression)].every(({ class: kind, function_name: name = '' }) =>
    kind === 'FUNCTION'
      ? STEADY.test(name)
      : [undefined, 'CONSTANT', 'CAST', 'TYPE'].includes(kind),
  );
}
