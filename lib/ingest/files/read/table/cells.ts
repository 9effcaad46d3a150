import { timeParser } from '../../../payloads/time.js';
import { decimalMarksOf, parseNumber, splitQuantity } from '../../../payloads/values/numbers.js';
import { withoutUnit } from '../../../payloads/values/quantity.js';
import { trim } from '../../../../text.js';
import { isKnownUnit } from '../../../../model/units/convert.js';
import { isMissingWord } from '../../../payloads/values/values.js';

/** `date` may have a time of day too; `clock` is a time of day alone. */
export type Kind = 'missing' | 'number' | 'date' | 'clock' | 'boolean' | 'text';

const CLOCK =
  /^\d\d?(:\d\d(:\d\d([.,]\d+)?)?|\.\d\d\.\d\d)( ?[ap](\.?m\.?)?)?( ?(z|utc|[+-]\d\d:?\d\d))?$/i;
/** The label of a spreadsheet's row of totals. */
export const SUMMARY =
  /^(grand |sub)?(totals?|sum|summe|gesamt|mittelwert|average|avg|mean|min(imum)?|max(imum)?|count):?$/i;
const BOOLEAN = /^(true|false|yes|no|on|off)$/i;
const inEitherOrder = [timeParser({ dateOrder: 'dmy' }), timeParser({ dateOrder: 'mdy' })];

export function kindOf(cell: unknown): Kind {
  if (typeof cell === 'number') return 'number';
  const text = textOf(cell);
  if (!Number.isNaN(parseNumber(text)) || decimalMarksOf(text).length > 0) return 'number';
  if (isMissingWord(text)) return 'missing';
  if (BOOLEAN.test(text)) return 'boolean';
  if (inEitherOrder.some((parse) => !Number.isNaN(parse(text)))) return 'date';
  if (CLOCK.test(text)) return 'clock';
  return unitIn(text) ? 'number' : 'text';
}

/** Whether a cell holds a number, a time or a state. */
export function isMeasured(cell: unknown): boolean {
  const kind = kindOf(cell);
  return kind !== 'text' && kind !== 'missing';
}

/** The unit in a cell such as `21.5 °C`. Text such as `3A` or `12m` is taken for a code. */
export function unitIn(text: string): string | undefined {
  const quantity = splitQuantity(text);
  if (!quantity || /^\d+[a-z]$/i.test(text)) return undefined;
  return isKnownUnit(quantity.unit) ? quantity.unit : undefined;
}

/** A cell without its unit and its stray spaces. */
export function textOf(cell: unknown): string {
  const value = withoutUnit(cell);
  if (typeof value === 'string') return trim(value);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}

export function startsWithDigit(cell: unknown): boolean {
  const code = typeof cell === 'string' ? cell.charCodeAt(0) : NaN;
  return (code >= 48 && code <= 57) || /^\d/.test(textOf(cell));
}

export function isBlank(cell: unknown): boolean {
  return textOf(cell) === '';
}

/** The number of cells up to the last that is not blank. */
export function filledWidth(cells: readonly unknown[]): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}
