import { Problem } from '../../payloads/problem.js';
import { assemble } from '../../payloads/readings.js';
import { readText } from '../../payloads/text.js';
import { isMissingText, valueReader, type ValueReader } from '../../payloads/values.js';
import { isReading, type Reading, type Unreadable } from '../../domain/reading.js';
import { unguardFormula } from '../write/columns.js';
import { isBlank, textOf } from './cells.js';
import type { Source } from './decimal.js';
import type { Row } from './readings-file.js';
import type { Say } from './notes.js';
import type { Roles } from './roles.js';
import { remembering, speller } from './spellings.js';
import type { Profile } from './survey.js';
import type { TableRow, Table } from './table.js';
import type { Times } from './times.js';

export interface Plan {
  readonly table: Table;
  readonly roles: Roles;
  readonly times: Times;
  readonly sources: readonly Source[];
  readonly say: Say;
}

const SUMMARY_LABEL =
  /^(grand |sub)?(totals?|sum|summe|gesamt|mittelwert|average|avg|mean|min(imum)?|max(imum)?|count):?$/i;

export async function* readRows(plan: Plan): AsyncGenerator<Row[]> {
  const read = entryReader(plan);
  const isSummary = summaryTest(plan);
  let row = 0;
  for await (const entries of plan.table.entries('final')) {
    const rows: Row[] = [];
    for (const entry of entries) {
      const result = read(entry);
      if (isSummary(entry, result)) {
        plan.say(`A row of "${labelOf(entry)}" sums up the others, and is skipped.`);
      } else if (!isReading(result)) rows.push({ ...result, text: entry.text, row: ++row });
      else rows.push(Object.assign(result, { row: ++row }));
    }
    if (rows.length > 0) yield rows;
  }
}

function entryReader(plan: Plan): (entry: TableRow) => Reading | Unreadable {
  const { device, id } = plan.roles;
  const readDevice = device && textReader(plan, device, (cell) => readText('device', cell));
  const indices = plan.sources.map(({ column }) => column?.index ?? -1);
  const readers = plan.sources.map(({ variable, column, decimal }): ValueReader => {
    if (!column) return () => null;
    const read = valueReader(variable, { decimal, unit: column.unit });
    if (variable.type === 'nominal') return textReader(plan, column, read);
    return variable.type === 'numeric' ? read : remembering(unguarded(plan, read));
  });

  return ({ cells, problem }) => {
    if (problem) return { device: null, time: null, ...problem };
    return assemble({
      device: device && readDevice ? readDevice(cells[device.index]) : null,
      time: plan.times.read(cells),
      id: id && readText('id', cells[id.index]),
      values: readers.map((read, i) => {
        const cell = cells[indices[i]];
        return cell instanceof Problem ? cell : read(cell);
      }),
    });
  };
}

/** A person's table has `NA` and slips of the shift key. JSON has null, and an export is exact. */
function textReader<T>(
  plan: Plan,
  column: Profile,
  read: (cell: unknown) => T,
): (cell: unknown) => T | string | null | Problem {
  if (plan.roles.isExport) return remembering(unguarded(plan, read));
  if (plan.table.format === 'json') return remembering(read);
  const spell = speller(column, plan.say);
  return remembering((cell) => (isMissingText(textOf(cell)) ? null : spell(read(cell))));
}

function unguarded<T>({ roles, table }: Plan, read: (cell: unknown) => T): (cell: unknown) => T {
  if (!roles.isExport || table.format !== 'delimited') return read;
  return (cell) => read(typeof cell === 'string' ? unguardFormula(cell) : cell);
}

/** A spreadsheet's row of totals has its label in place of a time, a number or a usual name. */
function summaryTest({
  table,
  roles,
  sources,
}: Plan): (entry: TableRow, result: Reading | Unreadable) => boolean {
  if (table.format === 'json' || roles.isExport) return () => false;
  const first = [roles.device, ...sources.map(({ column }) => column)].find(
    (column) => column?.index === 0,
  );
  const isTotal = (text: string): boolean => /^(grand )?totals?:?$/i.test(text);
  const mayLabel =
    roles.time.length === 0 && first?.kind === 'text' && first.texts.filter(isTotal).length <= 1;
  return (entry, result) => {
    const isOdd =
      (!isReading(result) && result.reason !== 'no-values') ||
      (result.time === null && roles.time.length > 0);
    return isOdd ? SUMMARY_LABEL.test(labelOf(entry)) : mayLabel && isTotal(labelOf(entry));
  };
}

function labelOf({ cells }: TableRow): string {
  return textOf(cells.find((cell) => !isBlank(cell)));
}
