import { byFrequency, commonest } from '../../../../collections.js';
import type { VariableInput } from '../../../../config/schema.js';
import { counted } from '../../../../model/wording.js';
import { WeirError } from '../../../../errors.js';
import { LIMITS } from '../../../../limits.js';
import { quantile } from '../../../../maths/numbers.js';
import { quote } from '../../../payloads/problem.js';
import { parseNumber, splitQuantity } from '../../../payloads/values/numbers.js';
import { Quantity, withUnit } from '../../../payloads/values/quantity.js';
import { fold } from '../../../../text.js';
import { convert, isKnownUnit, unitSymbol } from '../../../../model/units/convert.js';
import { list, type Notify } from '../notes.js';
import { kindOf, textOf, unitIn } from '../table/cells.js';
import type { ColumnProfile } from './profile.js';
import type { Roles } from './roles.js';

const COUNTER_NAME =
  /^(no\.?|nr\.?|n|#|id|idx|index|row|record|seq|(row|record|entry|line|sample)[ _]?(id|no|number)|unnamed: \d+)$/;
/** With fewer values than this, free text cannot be told from categories. */
const MIN_VALUES_FOR_FREE_TEXT = 50;
const TYPES = { number: 'numeric', text: 'nominal', boolean: 'binary' };
const USUAL_CODES = [-9999, -999.9, -999, -200, -99.9, -99, 9999, 99999];
/** How often a value must occur before it is suggested as a code for "missing". */
const RECURRING = 3;
/** How many times nearer a conversion must bring two sets of values, to show that their units differ. */
const PLAINLY_NEARER = 4;

/** Makes a variable of each column that measures something, and says what it made of the others. */
export function inferVariables(
  file: string,
  roles: Roles,
  missing: readonly (number | string)[],
  notify: Notify,
): Record<string, VariableInput> {
  const { others, isExport } = roles;
  const reasons = others.map((column) => whyNoVariable(column, isExport));
  const columns = others.filter((_, i) => !reasons[i]);
  const leftOut = others.flatMap(({ name, written }, i) =>
    !reasons[i] || (written === '' && reasons[i] === 'empty') ? [] : `${name} (${reasons[i]})`,
  );
  if (leftOut.length > 0) notify(`Left out: ${list(leftOut)}.`);
  if (columns.length === 0) throw new WeirError(`${file} has no column of values to judge.`);
  refuseMany(`${file} has`, columns.length);

  for (const [kind, type] of Object.entries(TYPES)) {
    const names = columns.filter((column) => column.kind === kind).map(({ name }) => name);
    if (names.length > 0) notify(`${counted(names.length, `${type} variable`)}: ${list(names)}.`);
  }
  suggestMissing(columns, notify);
  const codes = missing.length > 0 && { missing: [...missing] };
  return Object.fromEntries(
    columns.map((column) => {
      const variable = variableFor(withUnitsBeside(column, roles), notify);
      return [column.name, { ...variable, ...codes }];
    }),
  );
}

/** The unit that a column's values are brought into where the configuration names none. */
export function unitOfColumn(column: ColumnProfile, roles: Roles): string | undefined {
  const unit = column.unit ?? unitOfCells(withUnitsBeside(column, roles));
  return unit && isKnownUnit(unit) ? unit : undefined;
}

/** Joins a column's cells to the units that a column such as `temp_unit` gives them. */
function withUnitsBeside(column: ColumnProfile, { units }: Roles): ColumnProfile {
  const { index, rows } = units.get(column.index) ?? { index: -1 };
  const cells = rows?.map((row) => withUnit(row[column.index], textOf(row[index])));
  return { ...column, cells: cells ?? column.cells };
}

export function refuseMany(subject: string, variables: number): void {
  if (variables <= LIMITS.variables) return;
  const excess = `${variables} variables, and the limit is ${LIMITS.variables}`;
  throw new WeirError(`${subject} ${excess}. Leave some out with --ignore.`);
}

/** Why a column is nothing to judge, or undefined if it is a variable. */
export function whyNoVariable(column: ColumnProfile, isExport = false): string | undefined {
  const { kind, texts } = column;
  if (kind === 'missing') return 'empty';
  if (isExport) return undefined;
  if (column.isRare) return 'hardly ever present';
  if (kind === 'date' || kind === 'clock') return 'times';
  if (kind === 'number') return isCounter(column) ? 'a row counter' : undefined;
  const isVaried =
    texts.length >= MIN_VALUES_FOR_FREE_TEXT && new Set(texts).size > 0.8 * texts.length;
  const isLong =
    texts.filter(({ length }) => length > LIMITS.nameLength).length > texts.length / 100;
  return isVaried || isLong ? 'free text' : undefined;
}

/** Whether a column numbers the rows. The name alone is not enough: `NO` may be nitric oxide. */
function isCounter({ name, written, texts }: ColumnProfile): boolean {
  if (written !== '' && !COUNTER_NAME.test(fold(name))) return false;
  const numbers = texts.map((text) => parseNumber(text)).filter(Number.isFinite);
  const rises = numbers.filter((number, i) => number > numbers[i - 1]).length;
  const isIndex = written === '' && new Set(numbers).size === numbers.length;
  return numbers.every(Number.isInteger) && (isIndex || rises >= 0.95 * (numbers.length - 1));
}

export function variableFor(column: ColumnProfile, notify?: Notify): VariableInput {
  const { kind } = column;
  if (kind !== 'number') return { type: kind === 'boolean' ? 'binary' : 'nominal' };
  const unit = column.unit ?? unitOfCells(column, notify);
  return unit ? { unit: unitSymbol(unit) } : {};
}

/** The commonest unit, unless the values that name none are plainly on the other scale of temperature. */
function unitOfCells({ name, cells }: ColumnProfile, notify?: Notify): string | undefined {
  const units = cells.map((cell) =>
    cell instanceof Quantity && !cell.shared ? cell.unit : unitIn(textOf(cell)),
  );
  const usual = commonest(units.filter((unit) => unit !== undefined));
  const numbers = cells.map(textOf).map((text) => parseNumber(splitQuantity(text)?.number ?? text));
  const [named, bare] = [usual, undefined].map((unit) =>
    Float64Array.from(
      numbers.filter((number, i) => units[i] === unit && !Number.isNaN(number)),
    ).sort(),
  );
  if (!usual || bare.length === 0) return usual;
  const gapIn = (unit: string): number =>
    Math.abs((convert(quantile(named, 0.5), usual, unit) ?? Infinity) - quantile(bare, 0.5));
  const unit = ['°C', '°F'].find((other) => PLAINLY_NEARER * gapIn(other) < gapIn(usual)) ?? usual;
  notify?.(
    `Values of ${name} that name no unit are taken as ${unit}. A configuration can give another.`,
  );
  return unit;
}

/** Points out values that probably mean "not measured". They stay values until the user says so. */
function suggestMissing(all: readonly ColumnProfile[], notify: Notify): void {
  const columns = all.filter(({ kind }) => kind === 'number');
  const samples = columns.map(({ texts }) => texts.map((text) => parseNumber(text)));
  for (const code of USUAL_CODES) {
    // A code recurs, and is far outside all the other values.
    const names = samples.flatMap((numbers, i) => {
      const near = numbers.filter((number) => number / code > 0.6);
      return near.length >= RECURRING && near.every((n) => n === code) ? columns[i].name : [];
    });
    if (names.length === 0) continue;
    notify(`${code} recurs in ${list(names)}. If it means "not measured", pass --missing=${code}.`);
  }
  const words = columns.flatMap(({ texts }) => texts.filter((text) => kindOf(text) === 'text'));
  const [word, times] = byFrequency(words).at(0) ?? ['', 0];
  const remedy = 'If it means "not measured", pass it to --missing.';
  if (times >= RECURRING) notify(`${quote(word)} recurs among the numbers. ${remedy}`);
}
