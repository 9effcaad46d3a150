import { InvalidArgumentError, Option, type Command } from 'commander';
import type { DecimalMark } from '../../lib/payloads/numbers.js';
import { isTimeZone } from '../../lib/payloads/time-zone.js';
import type { DateOrder } from '../../lib/payloads/time.js';
import { integer, repeatable } from '../options.js';

export interface FileOptions {
  /** Each entry is a column, or several with commas between them. */
  readonly ignore?: readonly string[];
  readonly device?: string;
  /** A column, or several with commas between them. */
  readonly time?: string;
  readonly missing?: readonly string[];
  readonly timeZone?: string;
  readonly dateOrder?: DateOrder;
  readonly decimal?: DecimalMark;
  /** A space stands for any run of spaces and tabs. */
  readonly separator?: string;
  /** The line that names the columns, or 0 if none does. */
  readonly header?: number;
  readonly encoding?: string;
  readonly sheet?: string;
  /** Receives what was inferred. Default: standard error. */
  readonly onNote?: (text: string) => void;
}

export function addFileOptions(command: Command): Command {
  const options = [
    new Option('--ignore <columns>', 'leave these columns out, such as label,notes').argParser(
      repeatable,
    ),
    new Option('--device <column>', 'the column that names the device'),
    new Option('--time <columns>', 'the column with the time, or several such as Date,Time'),
    new Option('--missing <value>', 'a value that means "not measured"; may be repeated').argParser(
      codes,
    ),
    new Option('--time-zone <zone>', 'the zone of times that name none (default: UTC)').argParser(
      zone,
    ),
    new Option('--date-order <order>', 'how to read 03/04/2024').choices(['dmy', 'mdy']),
    new Option('--decimal <mark>', 'the decimal mark: point or comma').argParser(decimalMark),
    new Option('--separator <character>', 'what separates fields, or tab or space').argParser(
      separator,
    ),
    new Option('--header <line>', 'the line that names the columns; 0 for none').argParser(
      integer(0, 10_000),
    ),
    new Option('--encoding <name>', 'the text encoding, such as windows-1251'),
    new Option('--sheet <name>', 'the sheet of a workbook, by name or number'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Reading the file:'));
  return command;
}

/** Commas separate codes, except in one such as `-200,0`, which has a decimal comma. */
function codes(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...(/^-?\d+,\d\d?$/.test(text) ? [text] : text.split(','))];
}

function zone(text: string): string {
  if (isTimeZone(text)) return text;
  throw new InvalidArgumentError('Give a zone such as Europe/Berlin.');
}

function decimalMark(text: string): DecimalMark {
  if (text === 'point' || text === '.') return '.';
  if (text === 'comma' || text === ',') return ',';
  throw new InvalidArgumentError('Give point or comma.');
}

function separator(text: string): string {
  if (text === 'tab' || text === '\\t') return '\t';
  if (text === 'space') return ' ';
  if (/^[^"\r\n]$/.test(text)) return text;
  throw new InvalidArgumentError('Give one character, or tab or space.');
}
