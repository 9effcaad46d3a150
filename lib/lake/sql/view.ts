/** Shows a device type's files as one table with the export's columns, however the files differ. */
import { groupBy } from '../../collections.js';
import { QARTOD } from '../../files/qartod.js';
import {
  exportColumns,
  type ExportColumn,
  type ExportSchema,
  type SubjectColumn,
} from '../../files/write/record.js';
import type { LakeFile } from '../lake.js';
import { caseless, identifier, literal } from './duckdb.js';

const SQL_TYPES: Record<ExportColumn['type'], string> = {
  time: 'TIMESTAMPTZ',
  number: 'DOUBLE',
  code: 'INTEGER',
  boolean: 'BOOLEAN',
  text: 'VARCHAR',
};

/** The export's columns. Of two names that DuckDB cannot tell apart, the second gets `_1`. */
export function viewColumns(schema: ExportSchema): SubjectColumn[] {
  const columns = exportColumns(schema);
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

/** @param files With their paths on this machine. */
export function viewSql(
  type: string,
  columns: readonly SubjectColumn[],
  files: readonly LakeFile[],
): string {
  const select = (cell: (column: SubjectColumn) => string): string =>
    `SELECT ${columns.map((c) => `CAST(${cell(c)} AS ${SQL_TYPES[c.type]}) AS ${identifier(c.name)}`).join(', ')}`;
  const layouts = groupBy(files, ({ variables }) =>
    JSON.stringify(variables.map(({ variable, column, type: kind }) => [variable, column, kind])),
  );
  const parts = [...layouts.values()].map((same) => {
    const paths = same.map(({ path }) => literal(path)).join(', ');
    const source = `read_parquet([${paths}], hive_partitioning = false) AS file`;
    return `${select((column) => cellSql(column, same[0]))} FROM ${source}`;
  });
  const rows = parts.join(' UNION ALL ') || `${select(() => 'NULL')} WHERE false`;
  return `CREATE VIEW ${identifier(type)} AS ${rows}`;
}

function cellSql({ type, holds }: SubjectColumn, { variables }: LakeFile): string {
  const inFile = (column: string): string => `file.${identifier(column)}`;
  if ('field' in holds) return inFile(holds.field);
  if ('tag' in holds) {
    const pointer = `/${holds.tag.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    return `json_extract_string(${inFile('weir_tags')}, ${literal(pointer)})`;
  }
  const stored = variables.filter(({ variable }) => variable === holds.variable);
  if (type === 'code') return stored[0] ? inFile(stored[0].qualityColumn) : String(QARTOD.missing);
  const same = stored.find((column) => column.type === type);
  return same ? inFile(same.column) : 'NULL';
}
