import Papa from 'papaparse';
import { Problem } from '../../lib/payloads/problem.js';
import { byFrequency, isMeasured, kindOf } from './cells.js';
import { firstOf, type Entries, type Entry } from './table.js';
import type { TextFile } from './text.js';

/** In order of preference, where several fit as well. */
const SEPARATORS = ['\t', ';', '|', ','];
const SNIFFED_LINES = 200;
/** How far a quoted field may run before its opening quote is taken for a stray one. */
const QUOTED_LINES = 50;

/** Finds the separator that cuts most lines into the same number of fields. */
export async function findSeparator(file: TextFile): Promise<string> {
  const head = await firstOf(file.lines('preview'), SNIFFED_LINES);
  const declared = /^"?sep=(.)"?$/i.exec(head.at(0) ?? '')?.[1];
  if (declared) return declared;

  const lines = head.filter((line) => line.trim() !== '' && !isComment(line));
  const cuts = SEPARATORS.map((separator) => cutAt(separator, lines));
  const regularity = Math.max(...cuts.map((cut) => cut.regularity));
  const likely = cuts.filter((cut) => cut.regularity > 0 && cut.regularity >= 0.8 * regularity);
  const best = likely.sort((a, b) => b.measured - a.measured).at(0)?.separator;
  if (best === ',' && isOneColumn(lines)) return ';';
  if (best) return best;
  const spaced = cutAt(' ', lines);
  return spaced.regularity > 0 && spaced.measured > 0 && !isOneColumn(lines) ? ' ' : ';';
}

/** How evenly a separator cuts the lines, and how much of them it turns into numbers and times. */
function cutAt(
  separator: string,
  lines: readonly string[],
): { separator: string; regularity: number; measured: number } {
  const parse = parser(separator);
  const rows = lines.map((line) => parse(line)?.[0] ?? []).filter((row) => row.length > 1);
  if (rows.length <= lines.length / 3) return { separator, regularity: 0, measured: 0 };
  const values = rows
    .slice(-10)
    .flat()
    .filter((cell) => isMeasured(kindOf(cell)));
  const even = byFrequency(rows.map((row) => row.length))[0][1];
  return { separator, regularity: rows.length + even, measured: values.join('').length };
}

/** One name over values such as `21,5` or `21.5 °C`, whose commas and spaces separate nothing. */
function isOneColumn([header, ...lines]: readonly string[]): boolean {
  return !header.includes(',') && lines.every((line) => kindOf(line) !== 'text');
}

/** A remark, or the fence around text that was copied from a page. */
export function isComment(line: string): boolean {
  return /^\s*(#|\/\/|```)/.test(line);
}

export function delimitedEntries(file: TextFile, separator: string): Entries {
  return async function* (pass) {
    const cutter = new Cutter(separator);
    for await (const lines of file.lines(pass)) yield cutter.push(lines);
    yield cutter.push([], true);
  };
}

/** Cuts text into rows of fields, or gives undefined if a quote in it is unclosed or misplaced. */
function parser(separator: string): (text: string) => string[][] | undefined {
  const delimiter = separator === ' ' ? '\t' : separator;
  const core = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
  const escaped = `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const spaceBeforeQuote = new RegExp(`("[^"]*")|(^|${escaped}) +(?=")`, 'gm');
  const tidy = (text: string): string => {
    if (separator !== ' ')
      return text.includes(' "') ? text.replace(spaceBeforeQuote, '$1$2') : text;
    return text
      .replace(/"[^"]*"|[ \t]+/g, (match) => (match.startsWith('"') ? match : '\t'))
      .replace(/^\t|\t$/gm, '');
  };
  return (text) => {
    const { data, errors } = core.parse(`${tidy(text)}\n`, 0, false) as Papa.ParseResult<string[]>;
    return errors.length === 0 ? data.slice(0, -1) : undefined;
  };
}

const STRAY_QUOTE = new Problem('malformed', 'the row has a quote that is not closed');

/** Keeps each row's own text, and keeps one stray quote from swallowing the rows after it. */
class Cutter {
  private readonly parse: ReturnType<typeof parser>;
  private waiting: string[] = [];
  private line = 1;

  constructor(private readonly separator: string) {
    this.parse = parser(separator);
  }

  push(batch: string[], isLast = false): Entry[] {
    const lines = this.waiting.concat(batch);
    this.waiting = [];
    const rows = this.parse(lines.join('\n'));
    if (rows?.length === lines.length) {
      return rows.map((cells, i) => ({ line: this.line++, cells, text: lines[i] }));
    }

    const entries: Entry[] = [];
    for (let start = 0; start < lines.length;) {
      const row = this.rowAt(lines, start);
      if (!row && !isLast && lines.length - start < QUOTED_LINES) {
        this.waiting = lines.slice(start);
        break;
      }
      const span = row?.span ?? 1;
      const text = lines.slice(start, start + span).join('\n');
      entries.push({
        line: this.line,
        text,
        cells: row?.cells ?? [text],
        problem: row ? undefined : STRAY_QUOTE,
      });
      this.line += span;
      start += span;
    }
    return entries;
  }

  private rowAt(
    lines: readonly string[],
    start: number,
  ): { cells: string[]; span: number } | undefined {
    const separators = (line: string): number => line.split(this.separator).length - 1;
    for (let span = 1; span <= QUOTED_LINES && start + span <= lines.length; span++) {
      const last = lines[start + span - 1];
      if (span > 1 && !last.includes('"')) continue;
      const rows = this.parse(lines.slice(start, start + span).join('\n'));
      if (rows?.length !== 1) continue;
      // Two stray quotes would pair up, with whole rows between them.
      const inner = rows[0].find((cell) => cell.includes('\n')) ?? '';
      const holdsRows =
        separators(inner) >= Math.max(1, rows[0].length - 1) * (span - 1) && span > 1;
      return holdsRows ? undefined : { cells: rows[0], span };
    }
    return undefined;
  }
}
