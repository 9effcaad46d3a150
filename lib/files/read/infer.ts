import type { ConfigInput } from '../../config/config.js';
import { WeirError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { parseNumber } from '../../payloads/numbers.js';
import { quote } from '../../payloads/problem.js';
import { Quantity } from '../../payloads/sample.js';
import { fold } from '../../payloads/text.js';
import { unitSymbol } from '../../payloads/units.js';
import { byFrequency, commonest, kindOf, textOf, unitIn } from './cells.js';
import { list, type Say } from './notes.js';
import type { Roles } from './roles.js';
import type { Profile } from './survey.js';

type VariableInput = ConfigInput['variables'][string];

const COUNTER_NAME =
  /^(no\.?|nr\.?|n|#|id|idx|index|row|record|seq|(row|record|entry|line|sample)[ _]?(id|no|number)|unnamed: \d+)$/;
const DEVICE_NAME =
  /(^|[ _.])(station|sensor|node|mote|site|machine|meter|host|id)[ _]?(id|name)?$/;
/** Fewer values than this say little about a column. */
const TELLING_VALUES = 50;

/** Makes a variable of each column that measures something, and says what it made of the others. */
export function inferVariables(
  name: string,
  roles: Roles,
  missing: readonly (number | string)[],
  say: Say,
): Map<Profile, VariableInput> {
  const variables = new Map<Profile, VariableInput>();
  const leftOut: string[] = [];
  for (const column of roles.others) {
    const reason = whyNoVariable(column, roles.isExport);
    if (!reason) {
      variables.set(column, {
        ...variableFor(column),
        ...(missing.length > 0 && { missing: [...missing] }),
      });
    } else if (!column.isUnnamed || column.kind !== 'missing') {
      leftOut.push(`${column.name} (${reason})`);
    }
  }
  if (leftOut.length > 0) say(`Left out: ${list(leftOut)}.`);
  if (variables.size === 0) throw new WeirError(`${name} has no column of values to judge.`);
  if (variables.size > LIMITS.variables) {
    throw new WeirError(
      `${name} has ${variables.size} variables, and the limit is ${LIMITS.variables}. Leave some out with --ignore.`,
    );
  }

  for (const type of ['numeric', 'nominal', 'binary']) {
    const names = [...variables]
      .filter(([, v]) => (v.type ?? 'numeric') === type)
      .map(([column]) => column.name);
    if (names.length > 0) {
      say(`${names.length} ${type} variable${names.length === 1 ? '' : 's'}: ${list(names)}.`);
    }
  }
  if (!roles.device) suggestDevice([...variables.keys()], say);
  const numeric = [...variables.keys()].filter(({ kind }) => kind === 'number');
  suggestMissingCode(numeric, say);
  suggestMissingWord(numeric, say);
  return variables;
}

function whyNoVariable(column: Profile, isExport: boolean): string | undefined {
  const { kind, texts } = column;
  if (kind === 'missing') return 'empty';
  if (isExport) return undefined;
  if (column.isStray) return 'hardly ever present';
  if (kind === 'date' || kind === 'clock') return 'times';
  if (kind === 'number') return isCounter(column) ? 'a row counter' : undefined;
  const isFreeText = texts.length >= TELLING_VALUES && new Set(texts).size > 0.8 * texts.length;
  return isFreeText || texts.some((text) => text.length > LIMITS.nameLength)
    ? 'free text'
    : undefined;
}

/** A rising count would look like a drift without end. `NO` may also be nitric oxide. */
function isCounter({ name, isUnnamed, texts }: Profile): boolean {
  if (!isUnnamed && !COUNTER_NAME.test(fold(name))) return false;
  const numbers = texts.map((text) => parseNumber(text));
  const rises = numbers.filter((number, i) => i > 0 && number > numbers[i - 1]).length;
  return (
    numbers.every(Number.isInteger) &&
    (rises >= 0.95 * (numbers.length - 1) ||
      (isUnnamed === true && new Set(numbers).size === numbers.length))
  );
}

function variableFor({ kind, cells, unit: declared }: Profile): VariableInput {
  if (kind !== 'number') return { type: kind === 'boolean' ? 'binary' : 'nominal' };
  const units = cells.map((cell) =>
    cell instanceof Quantity && !cell.shared ? cell.unit : unitIn(textOf(cell)),
  );
  const unit = declared ?? commonest(units.filter((unit) => unit !== undefined));
  return unit ? { unit: unitSymbol(unit) } : {};
}

function suggestDevice(columns: readonly Profile[], say: Say): void {
  const isConstant = ({ kind, texts }: Profile): boolean =>
    kind === 'text' && texts.length > 1 && new Set(texts).size === 1;
  const column =
    columns.find(
      ({ name, texts }) => DEVICE_NAME.test(fold(name)) && new Set(texts).size <= texts.length / 2,
    ) ?? columns.find(isConstant);
  const hint =
    column &&
    ` If "${column.name}"${isConstant(column) ? ', which starts with one value throughout,' : ''} names it, pass --device.`;
  say(`No column is the device, so rows are judged without history.${hint ?? ''}`);
}

const RECURRING = 3;
const USUAL_CODES = [-9999, -999.9, -999, -200, -99.9, -99, 9999, 99999];

/** A value that recurs far outside all the others is probably a code. Only the user can know. */
function suggestMissingCode(columns: readonly Profile[], say: Say): void {
  const samples = columns.map(({ name, texts }) => ({
    name,
    numbers: texts.map((text) => parseNumber(text)),
  }));
  for (const code of USUAL_CODES) {
    const names = samples
      .filter(({ numbers }) => numbers.filter((number) => number === code).length >= RECURRING)
      .filter(({ numbers }) => numbers.every((number) => number === code || !(number / code > 0.6)))
      .map(({ name }) => name);
    if (names.length > 0) {
      say(`${code} recurs in ${list(names)}. If it means "not measured", pass --missing=${code}.`);
    }
  }
}

function suggestMissingWord(columns: readonly Profile[], say: Say): void {
  const words = columns.flatMap(({ texts }) => texts.filter((text) => kindOf(text) === 'text'));
  const [word, times] = byFrequency(words).at(0) ?? ['', 0];
  if (times < RECURRING) return;
  say(
    `${quote(word)} recurs among the numbers, and makes its rows invalid. If it means "not measured", pass it to --missing.`,
  );
}
