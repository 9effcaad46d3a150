import { InvalidArgumentError } from 'commander';
import type { Config } from '../lib/config/config.js';
import type { FileOptions, ReadingsFile } from '../lib/ingest/files/read/index.js';
import type { DecimalMark } from '../lib/ingest/payloads/values/numbers.js';
import { under } from './command.js';
import { integer, repeatable, zone } from './options.js';
import { note } from './terminal.js';

/**
 * Opens a command's input files as one, and says on standard error what was inferred.
 * Every command is declared at start-up, so the readers are loaded only on use.
 */
export async function openInputFile(
  paths: string | readonly string[],
  options: FileOptions,
  config?: Config,
): Promise<ReadingsFile> {
  const { openReadings } = await import('../lib/ingest/files/read/index.js');
  return openReadings(paths, { onNote: note, ...options }, config);
}

/** The help for a command's `<files...>`. */
export const FILES_HELP =
  'files or folders of CSV, JSON, xlsx or Parquet, gzipped or not; - is standard input';

/** The flags that make up `FileOptions`. */
export const FILE_FLAGS = under('Reading the file:', {
  '--ignore <columns>': { help: 'leave these columns out, such as label,notes', parse: repeatable },
  '--device <column>': "the column that names the device, or '' for none",
  '--devices <how>': {
    help: 'whether room-1.csv and room-2.csv are two devices or one',
    choices: ['separate', 'joined'],
  },
  '--time <columns>': 'the column with the time, or several such as Date,Time',
  '--missing <value>': { help: 'a value that means "not measured"; may be repeated', parse: codes },
  '--time-zone <zone>': { help: 'the zone of times that name none (default: UTC)', parse: zone },
  '--date-order <order>': { help: 'how to read 03/04/2024', choices: ['dmy', 'mdy'] },
  '--decimal <mark>': { help: 'the decimal mark: point or comma', parse: decimalMark },
  '--separator <character>': { help: 'what separates fields, or tab or space', parse: separator },
  '--header <line>': {
    help: 'the line that names the columns; 0 for none',
    parse: integer(0, 10_000),
  },
  '--encoding <name>': 'the text encoding, such as windows-1251',
  '--sheet <name>': 'the sheet of a workbook, by name or number',
});

/** Regroups a file's batches into rounds of `size(rowsSoFar)` rows, and a shorter last one. */
export async function* rounds<T>(
  batches: AsyncIterable<readonly T[]> | Iterable<readonly T[]>,
  size: (rowsSoFar: number) => number,
): AsyncGenerator<T[]> {
  let round: T[] = [];
  let rows = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      if (round.push(row) < size(rows)) continue;
      rows += round.length;
      yield round;
      round = [];
    }
  }
  if (round.length > 0) yield round;
}

/** Commas separate codes, except in one such as `-200,0`, which has a decimal comma. */
function codes(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...(/^-?\d+,\d\d?$/.test(text) ? [text] : text.split(','))];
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
