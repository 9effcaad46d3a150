import { TAUGHT, type Label } from '../../../model/finding.js';
import { isReading, type LabelledReading, type Unreadable } from '../../../model/reading.js';
import { holdsNumbers } from '../../../config/kinds.js';
import { assemble, firstUnreadable, type ReadingParts } from '../../payloads/assemble.js';
import { Problem } from '../../payloads/problem.js';
import { withUnit } from '../../payloads/values/quantity.js';
import { readTags, readText } from '../../payloads/values/text.js';
import { isKnownUnit } from '../../../model/units/convert.js';
import { valueReader, type ValueReader } from '../../payloads/values/values.js';
import type { Binding } from './columns/bindings.js';
import { unitOfColumn } from './columns/infer.js';
import { nameReader } from './columns/names.js';
import { markReader } from './columns/quality.js';
import type { Roles } from './columns/roles.js';
import { list } from './notes.js';
import type { Context } from './options.js';
import { isBlank, SUMMARY, textOf } from './table/cells.js';
import { isEdited, textOfRow, type Cells, type Table, type TableRow } from './table/table.js';
import type { Times } from './times/times.js';

type Result = LabelledReading | Unreadable;

/** `row` counts a file's rows from 1, or those of several files as they are given. `text` is an unreadable row as the file has it. */
export type Row = (LabelledReading | (Unreadable & { readonly text: string })) & {
  readonly row: number;
};

/** All that was inferred about a file, and is needed to turn its rows into readings. */
interface Plan extends Context {
  readonly table: Table;
  readonly roles: Roles;
  readonly times: Times;
  readonly bindings: readonly Binding[];
  /** The device of all the rows, where no column has it. */
  readonly device?: string;
}

/**
 * The unit to convert to, for a variable that was inferred to have none. No value converts to it, so one
 * with a unit that the survey missed is withheld, and these words end the message that says why.
 */
const NO_UNIT = 'a plain number. Give the variable its unit in a configuration';

export async function* readRows(plan: Plan): AsyncGenerator<Row[]> {
  const { table, config, notify } = plan;
  const read = rowReader(plan);
  const known = table.columns.length;
  let row = 0;
  for await (const batch of table.rows('final')) {
    const rows: Row[] = [];
    for (const tableRow of batch) {
      const result = read(tableRow);
      const skipped = isEdited(table) && whatIsSkipped(tableRow, result, plan);
      if (skipped) notify(`A row ${skipped}, and is skipped.`);
      else if (isReading(result)) rows.push(numbered(result, ++row));
      else rows.push({ ...result, text: textOfRow(tableRow), row: ++row });
    }
    if (rows.length > 0) yield rows;
  }
  const late = !config && list(table.columns.slice(known).map(({ name }) => name));
  if (late)
    notify(`Left out, since they start far down the file: ${late}. Name them in a configuration.`);
}

/** Most readings have only three fields, and an object literal is much faster than a spread. */
function numbered(reading: LabelledReading, row: number): Row {
  const { device, time, values, id, tags, inputFindings, labels } = reading;
  const isPlain = id === undefined && !tags && !inputFindings && !labels;
  return isPlain ? { device, time, values, row } : { ...reading, row };
}

/** Recognises a logger's record of an event, and a spreadsheet's row of totals. */
function whatIsSkipped(
  { cells }: TableRow,
  result: Result,
  { table, roles }: Plan,
): string | false {
  const hasTimes = roles.time.length > 0;
  const isEmpty = !isReading(result) && result.reason === 'no-values';
  if (isEmpty && table.layout?.event && cells.includes(table.layout.event))
    return "records only a logger's event";
  const isOdd = isReading(result) ? firstUnreadable(result) : !isEmpty;
  if (roles.isExport || (!isOdd && result.time !== null)) return false;
  const label = textOf(cells.find((cell) => !isBlank(cell)));
  // Without times, a row of totals may be readable like any other, so only the word `total` counts.
  const words = isOdd || hasTimes ? SUMMARY : /^(grand )?totals?:?$/i;
  return words.test(label) && `of "${label}" sums up the others`;
}

function rowReader(plan: Plan): (tableRow: TableRow) => Result {
  const { roles, bindings, times, options } = plan;
  const { device, id, isExport } = roles;
  const readDevice = device && nameReader(device, plan, (cell) => readText('device', cell));
  const tags = [...roles.tags].map(([name, column]) => {
    const read = nameReader(column, plan, (cell) => cell);
    return (cells: Cells) => [name, read(cells[column.index])] as const;
  });
  const indices = bindings.map(({ column }) => column?.index ?? -1);
  const readers = bindings.map((binding) => readerFor(binding, plan));
  const units = indices.map((index) => roles.units.get(index)?.index ?? -1);
  const markers = indices.map((index) => markReader(roles.marks.get(index) ?? [], plan));
  // A model learns from raw values, and never from a model's findings.
  const raws = indices.map((index) => (options.readsLabels ? roles.raws?.get(index) : undefined));
  const sources = indices.map((index, i) => raws[i]?.[0] ?? index);
  const variables = bindings.map(({ variable }) => variable);
  // V8 stores the copies of one array alike, which keeps the code that reads them fast.
  const blank = variables.map((): ReadingParts['values'][number] => null);

  return ({ cells, marks, time, problem }) => {
    if (problem) return { device: plan.device ?? null, time: null, ...problem };
    const sent: unknown[] = blank.slice();
    const values = blank.slice();
    for (let i = 0; i < indices.length; i++) {
      const own = indices[i] < 0 ? undefined : cells[sources[i]];
      const cell = (sent[i] = units[i] < 0 ? own : withUnit(own, textOf(cells[units[i]])));
      if (cell !== '') values[i] = cell instanceof Problem ? cell : readers[i](cell);
    }
    const name = device && readDevice ? readDevice(cells[device.index]) : (plan.device ?? null);
    const hasMarks = marks !== undefined || roles.marks.size > 0;
    const marked = hasMarks ? indices.map((at, i) => marks?.[at] ?? markers[i](cells)) : undefined;
    const parts = {
      device: name,
      time: time ?? times.read(cells, name),
      id: id && readText('id', cells[id.index]),
      values,
      sent,
      marks: options.readsLabels ? undefined : (marked as ReadingParts['marks']),
      hasWithheld: isExport,
      tags: tags.length > 0 ? readTags(tags.map((read) => read(cells))) : undefined,
    };
    const result = assemble(parts, variables);
    if (!options.readsLabels || !marked || !isReading(result)) return result;
    const labels = marked.map((mark, i): Label => {
      const isTaught = mark?.quality === 'bad' && cells[raws[i]?.[1] ?? -1] === TAUGHT;
      return !mark || mark.quality === 'suspect' || isTaught ? null : mark.quality;
    });
    return { ...result, labels };
  };
}

function readerFor({ variable, column, decimal }: Binding, plan: Plan): ValueReader {
  if (!column) return () => null;
  if (!holdsNumbers(variable)) return nameReader(column, plan, valueReader(variable));
  const { unit: wanted = plan.config ? unitOfColumn(column, plan.roles) : NO_UNIT } = variable;
  const unit = column.unit && isKnownUnit(column.unit) ? column.unit : undefined;
  if (column.unit && !unit && wanted && wanted !== column.unit) {
    plan.notify(
      `The unit "${column.unit}" of ${column.name} is not known, and is taken as ${wanted}.`,
    );
  }
  return valueReader({ ...variable, unit: wanted }, { decimal, unit });
}
