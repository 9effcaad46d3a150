import { Readable } from 'node:stream';
import { Problem } from '../../../payloads/problem.js';
import type { FileMark } from '../table/table.js';
import { parseNumber } from '../../../payloads/values/numbers.js';
import { Quantity, withoutUnit, withUnit } from '../../../payloads/values/quantity.js';
import { nameReader } from '../columns/names.js';
import { ColumnPool } from '../columns/pool.js';
import { ColumnSample, type ColumnProfile } from '../columns/profile.js';
import { markReader } from '../columns/quality.js';
import type { Roles } from '../columns/roles.js';
import type { Notify } from '../notes.js';
import type { Context } from '../options.js';
import { TimeSorter } from '../sorting.js';
import { textOf } from '../table/cells.js';
import { columnsNamed } from '../table/column-names.js';
import { refuseWide, type Cells, type Table, type TableRow } from '../table/table.js';
import type { Times } from '../times/times.js';
import type { LongForm } from './columns.js';

/** A row of a long table, as plain data that can wait on disk. */
interface Entry extends TableRow {
  /** Rows of one time with the same series are one reading. Null for a row that stands alone. */
  readonly series: string | null;
  /** The index of the variable's column. */
  readonly column: number;
  readonly value: unknown;
  readonly unit: string | null;
  readonly mark: FileMark | undefined;
}

const NO_VARIABLE = new Problem('malformed', 'the row names no variable');
const REPEATS =
  'A variable has several values at one time, and each is kept as a reading. If a column tells devices apart, pass --device.';

/**
 * Joins the values of each device and time. The rows may be in any order, so all are read first.
 * @returns The long table's columns where they were, and then one for each variable.
 */
export async function pivot(
  long: Table,
  form: LongForm,
  times: Times,
  isCode: (text: string) => boolean,
  context: Context,
): Promise<{ table: Table; roles: Roles }> {
  const { config, notify, isOneOfSeveral } = context;
  const { roles } = form;
  const readerOf = (column?: ColumnProfile): ((cells: Cells) => string | null) => {
    const read = column && nameReader(column, { table: long, roles, notify }, textOf);
    return (cells) => read?.(cells[column?.index ?? 0]) ?? null;
  };
  const labels = [roles.device, ...roles.tags.values()];
  const kept = new Set([...labels, roles.zone, ...roles.time].map((column) => column?.index));
  const [nameOf, unitOf, ...labelsOf] = [form.variable, form.unit, ...labels].map(readerOf);
  const markOf = markReader(form.quality ? [form.quality] : [], context);
  const variables = new Map<string, { column: number; sample: ColumnSample }>();
  const sorter = new TimeSorter<Entry>();

  function add({ line, text, cells, problem: broken }: TableRow): void {
    const name = (!broken && nameOf(cells)) || '';
    const problem = broken ?? (name ? undefined : NO_VARIABLE);
    if (name && !variables.has(name)) {
      const column = long.columns.length + variables.size;
      variables.set(name, { column, sample: new ColumnSample() });
      refuseWide(long.name, variables.size, 'variables', ' If those are devices, pass --device.');
    }
    const { column = -1, sample } = variables.get(name) ?? {};
    const label = labelsOf.map((read) => read(cells)).join('\n');
    const read = problem ?? times.read(cells, `${column} ${label}`);
    const time = typeof read === 'number' ? read : undefined;
    // A time that counts from a start is no date, but still tells which values belong together.
    const isElapsed = read === null && roles.time.length === 1;
    const moment = time ?? (isElapsed ? parseNumber(textOf(cells[roles.time[0].index])) : NaN);
    const series = Number.isNaN(moment) ? null : label;
    const sent = cells[form.value.index];
    const [value, unit] =
      sent instanceof Quantity ? [sent.value, sent.unit] : [sent, unitOf(cells)];
    const own = cells.map((cell, index) => (problem || kept.has(index) ? withoutUnit(cell) : null));
    const mark = markOf(cells);
    const entry = { line, text, cells: own, problem, time, series, column, value, unit, mark };
    sample?.add(withUnit(value, unit));
    sorter.add(series === null ? null : moment, entry);
  }
  for await (const batch of long.rows('final')) batch.forEach(add);

  const named = columnsNamed([...variables.keys()], notify);
  const profiles = [...variables.values()].map(({ column, sample }, i) =>
    sample.profile({ ...named[i], unit: named[i].unit ?? form.value.unit }, column, isCode),
  );
  function* batches(): Generator<TableRow[]> {
    for (const groups of sorter.groups()) yield groups.flatMap((group) => joined(group, notify));
  }
  const table: Table = {
    ...long,
    format: long.format === 'json' ? 'typed' : long.format,
    rows: () => Readable.from(batches(), { highWaterMark: 0 }),
    progress: sorter.progress,
    close: sorter.close,
  };
  const pool = new ColumnPool(long.name, profiles);
  pool.takeFlagged('--ignore', form.ignored, isOneOfSeveral);
  const configured = pool.takeVariables(config?.variables ?? [], true);
  return { table, roles: { ...roles, configured, others: pool.free } };
}

/** Joins the entries of one time into rows. A second value of a variable starts a second row. */
function joined(entries: readonly Entry[], notify: Notify): TableRow[] {
  const rows = new Map<unknown, TableRow & { cells: unknown[]; marks: FileMark[] }>();
  const repeats = new Map<string, number>();
  for (const entry of entries) {
    const { line, text, time, problem, series, column } = entry;
    const repeat = series === null ? 0 : (repeats.get(`${column} ${series}`) ?? 0);
    repeats.set(`${column} ${series}`, repeat + 1);
    if (repeat === 1) notify(REPEATS);
    const key = series === null ? entry : `${repeat} ${series}`;
    const row = rows.get(key) ?? { line, text, time, problem, cells: [...entry.cells], marks: [] };
    if (text && rows.has(key)) Object.assign(row, { text: `${row.text}\n${text}` });
    rows.set(key, row);
    if (!problem) row.cells[column] = withUnit(entry.value, entry.unit);
    if (!problem && entry.mark) row.marks[column] = entry.mark;
  }
  return [...rows.values()];
}
