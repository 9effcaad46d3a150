import type { NumberVariable, Variable } from '../../../config/variables.js';
import type { Value } from '../../../model/reading.js';
import { holdsNumbers } from '../../../config/kinds.js';
import { Problem, quote } from '../problem.js';
import { hexadecimalIn, readText } from './text.js';
import { decimalMarksOf, parseNumber, splitQuantity, type DecimalMark } from './numbers.js';
import { Quantity, withoutUnit } from './quantity.js';
import { fold, trim } from '../../../text.js';
import { convert, isKnownUnit } from '../../../model/units/convert.js';

/** Turns what a sender wrote into a variable's value. */
export type ValueReader = (input: unknown) => Value | Problem;

/** What a file knows about a whole column. */
export interface ValueStyle {
  readonly decimal?: DecimalMark;
  /** The unit of values that name none. */
  readonly unit?: string;
}

/** Ways to write "missing" that could not be the name of a category. */
const BLANKS = ['', 'na', 'n/a', 'n.a.', '#n/a', '<na>', 'nan', '-nan', 'nat', 'null', '\\n'];
const PLACEHOLDERS = ['-', '--', '---', '–', '—', '?', '.', '(null)'];
const SPREADSHEET_ERRORS = ['#div/0!', '#value!', '#ref!', '#num!', '#name?', '#null!', '#nv'];
const MISSING_TEXT = new Set([...BLANKS, ...PLACEHOLDERS, ...SPREADSHEET_ERRORS]);
const MISSING_WORDS = new Set(
  'none,nil,missing,unknown,unavailable,undefined,no data,nodata,nd,n.d.,n/d'.split(','),
);

/** Whether a cell of text means "missing". A word such as "none" may be a category, and does not. */
export function isMissingText(text: string): boolean {
  return MISSING_TEXT.has(fold(text));
}

/** Whether text means "missing" where a number, a time or a state was expected. */
export function isMissingWord(text: string): boolean {
  const word = fold(text);
  return MISSING_TEXT.has(word) || MISSING_WORDS.has(word);
}

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', 't', 'y', 'open'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', 'f', 'n', 'closed'].map((word) => [word, false] as const),
]);

export function valueReader(variable: Variable, style: ValueStyle = {}): ValueReader {
  const isCode = missingCodes(variable.missing, style.decimal);
  if (holdsNumbers(variable)) return numberReader(variable, style, isCode);
  const read = categoryReader(variable);
  return (input) => {
    const text = readText(variable.name, input);
    if (typeof text !== 'string') return text;
    if (variable.type !== 'nominal' && hexadecimalIn(withoutUnit(input)) !== undefined) {
      return new Problem('bad-value', `${variable.name} is a string of bytes`);
    }
    return isCode(text) ? null : read(text);
  };
}

/**
 * Tests for a variable's own codes for "missing". The code -200 also matches `-200,0`, and -999.9
 * matches -999.9000244140625, which is what a 32-bit float makes of it.
 */
export function missingCodes(
  codes: readonly (number | string)[],
  decimal?: DecimalMark,
): (input: number | string) => boolean {
  if (codes.length === 0) return () => false;
  const words = new Set(codes.map((code) => fold(String(code))));
  const numbers = codes
    .map((code) => (typeof code === 'number' ? code : parseNumber(code)))
    .flatMap((code) => (Number.isSafeInteger(code) ? code : [code, Math.fround(code)]));
  return (input) => {
    const number = typeof input === 'number' ? input : parseNumber(input, decimal);
    return Number.isNaN(number) ? words.has(fold(String(input))) : numbers.includes(number);
  };
}

function numberReader(
  { name, unit: wanted }: NumberVariable,
  style: ValueStyle,
  isCode: (input: number | string) => boolean,
): ValueReader {
  function fromNumber(value: number, unit: string | undefined): number | null | Problem {
    if (isCode(value)) return null;
    const converted = unit && wanted ? convert(value, unit, wanted) : value;
    if (converted === undefined) {
      return new Problem('bad-unit', `${name} in ${quote(unit)} cannot be converted to ${wanted}`);
    }
    // Adding zero turns -0, which JSON cannot carry, into 0.
    if (Number.isFinite(converted)) return converted + 0;
    return new Problem('bad-value', `${name} is too large to be a number`);
  }

  function fromText(input: string, unit: string | undefined): number | null | Problem {
    const value = parseNumber(input, style.decimal);
    if (!Number.isNaN(value)) return fromNumber(value, unit);
    const text = trim(input);
    if (isMissingWord(text) || isCode(text)) return null;
    if (text !== input) return fromText(text, unit);
    const quantity = splitQuantity(text);
    if (quantity && (quantity.unit === wanted || isKnownUnit(quantity.unit))) {
      return fromText(quantity.number, quantity.unit);
    }
    return decimalMarksOf(text).length === 2
      ? new Problem(
          'ambiguous',
          `the comma in ${name} ${quote(text)} may mark decimals or thousands`,
        )
      : new Problem('bad-value', `${name} ${quote(text)} is not a number`);
  }

  function read(input: unknown, unit: string | undefined): number | null | Problem {
    if (typeof input === 'string') return fromText(input, unit);
    if (typeof input === 'number') return fromNumber(input, unit);
    if (input === undefined || input === null) return null;
    if (!(input instanceof Quantity)) {
      return new Problem('bad-value', `${name} ${quote(input)} is not a number`);
    }
    const applies = !input.shared || (wanted && convert(1, input.unit, wanted) !== undefined);
    return read(input.value, applies ? input.unit : unit);
  }

  return (input) => read(input, style.unit);
}

function categoryReader(variable: Variable): (text: string) => Value | Problem {
  const refuse = (text: string, expected: string): null | Problem =>
    isMissingWord(text)
      ? null
      : new Problem('bad-value', `${variable.name} ${quote(text)} is not ${expected}`);

  if (variable.type === 'ordinal') {
    const levels = new Map(variable.levels.map((level) => [fold(level), level]));
    return (text) => levels.get(fold(text)) ?? refuse(text, `one of ${variable.levels.join(', ')}`);
  }
  if (variable.type === 'binary') {
    return (text) => {
      const number = parseNumber(text);
      if (number === 0 || number === 1) return number === 1;
      return BOOLEANS.get(fold(text)) ?? refuse(text, 'true or false');
    };
  }
  return (text) => text;
}
