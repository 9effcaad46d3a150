/** Shows a device type's files as tables with the columns of a raw export. */
import { typeNames } from '../../../config/by-type.js';
import type { Config } from '../../../config/config.js';
import { QARTOD } from '../../../ingest/files/qartod.js';
import {
  exportColumns,
  type ExportColumn,
  type ExportSchema,
} from '../../../ingest/files/write/record.js';
import { columnSets, OWN_COLUMNS } from '../columns.js';
import type { LakeView } from '../view.js';
import { caseless, identifier, literal } from './duckdb.js';

const SQL_TYPES: Record<ExportColumn['type'], string> = {
  time: 'TIMESTAMPTZ',
  number: 'DOUBLE',
  code: 'INTEGER',
  boolean: 'BOOLEAN',
  text: 'VARCHAR',
};

/** The export's columns. Of two names that DuckDB cannot tell apart, the second gets `_1`. */
export function viewColumns(schema: ExportSchema): ExportColumn[] {
  const columns = exportColumns({ variables: schema.variables, tags: schema.tags, raw: true });
  const written = new Set(columns.map(({ name }) => caseless(name)));
  const used = new Set<string>();
  return columns.map((column) => {
    let { name } = column;
    const isTaken = (): boolean => (name === column.name ? used : written).has(caseless(name));
    for (let n = 1; isTaken(); n++) name = `${column.name}_${n}`;
    for (const names of [used, written]) names.add(caseless(name));
    return { ...column, name };
  });
}

/** The table of accepted readings, and the table of rejected ones unless a device type has its name. */
export function tableNames(config: Config): string[] {
  const rejected = `${config.type}_rejected`;
  return typeNames(config.weir).map(caseless).includes(caseless(rejected))
    ? [config.type]
    : [config.type, rejected];
}

/** @param paths Of files on this machine, all of which are up to date. */
export function viewsSql({ lake, schema }: LakeView, paths: readonly string[]): string {
  const inFiles = [...OWN_COLUMNS, ...columnSets(schema).flatMap((set) => set.columns)];
  // A file lacks the columns of variables and tags that came after it. This gives every one a type.
  const blank = inFiles.map(({ name, type }) => `NULL::${SQL_TYPES[type]} AS ${identifier(name)}`);
  const sources = [`SELECT ${blank.join(', ')} WHERE false`];
  if (paths.length > 0) {
    sources.push(
      `FROM read_parquet([${paths.map(literal).join(', ')}], union_by_name = true, hive_partitioning = false)`,
    );
  }
  const byContent = new Map(
    inFiles.map(({ name, holds }) => [JSON.stringify(holds), `file.${identifier(name)}`]),
  );
  const cells = viewColumns(schema).map(({ name, type, holds }) => {
    const cell = byContent.get(JSON.stringify(holds));
    return `${type === 'code' ? `coalesce(${cell}, ${QARTOD.missing})` : cell} AS ${identifier(name)}`;
  });
  const rows = `SELECT ${cells.join(', ')} FROM (${sources.join(' UNION ALL BY NAME ')}) AS file`;
  return tableNames(lake.config)
    .map(
      (name, i) =>
        `CREATE VIEW ${identifier(name)} AS ${rows} WHERE file.weir_rejected = ${i > 0};`,
    )
    .join('\n');
}
