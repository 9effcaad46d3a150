import Papa from 'papaparse';
import { byFrequency, isMost } from '../../../../collections.js';
import { Problem } from '../../../payloads/problem.js';
import { isComment, LEADING_COMMENTS, type TextFile } from '../input/text.js';
import { isMeasured, kindOf } from '../table/cells.js';
import { firstOf, type Table, type TableRow } from '../table/table.js';

/** How far a quoted field may run before its opening quote is taken for a stray one. */
const QUOTED_LINES = 50;
const STRAY_QUOTE = new Problem('malformed', 'the row has a stray quote');
/** In order of preference, where several fit as well. */
const SEPARATORS = ['\t', ';', '|', ','];
/** The separator for a file of one column. Unlike a comma or a space, it is never inside a number. */
const NONE = ';';
/** Brackets and quotes that are rewritten as plain CSV if most lines have them: `<12.0, Low, 55.1>`, and `'2024-03-01', 5`. */
const REWRITES = [
  [/^\s*<([^<>]*)>\s*$/, '$1'],
  [/(?<=^|[,;\t] ?)'([^'"]*)'(?=[,;\t]|$)/g, '"$1"'],
] as const;

/** @param given The separator, if the user gave one. A space stands for any run of spaces and tabs. */
export async function delimitedGrid(
  file: TextFile,
  given?: string,
): Promise<Omit<Table, 'columns'>> {
  const head = (await firstOf(file.lines('preview'), LEADING_COMMENTS))
    .filter((line) => line.trim() !== '' && !isComment(line))
    .slice(0, 200);
  const rewrite = REWRITES.find(([pattern]) => isMost(head, (line) => line.search(pattern) >= 0));
  const plain = (lines: string[]): string[] =>
    rewrite ? lines.map((line) => line.replace(rewrite[0], rewrite[1])) : lines;
  const separator = given ?? /^"?sep=(.)"?$/i.exec(head[0])?.[1] ?? findSeparator(plain(head));
  return {
    name: file.name,
    format: 'delimited',
    separator,
    async *rows(pass) {
      const splitter = new RowSplitter(separator);
      for await (const lines of file.lines(pass)) yield splitter.push(plain(lines));
      yield splitter.push([], true);
    },
  };
}

/** Of the separators that split most lines evenly, the one that leaves the most text in values. */
function findSeparator(lines: readonly string[]): string {
  const fitOf = (separator: string): { separator: string; evenness: number; values: number }[] => {
    const all = new RowSplitter(separator).push(lines, true);
    const rows = all.map(({ cells }) => cells).filter((cells) => cells.length > 1);
    if (rows.length <= all.length / 3) return [];
    const [[, even]] = byFrequency(rows.map((cells) => cells.length));
    const values = rows.slice(-10).flat().filter(isMeasured).join('').length;
    return [{ separator, evenness: (rows.length + even) / all.length, values }];
  };
  const fits = SEPARATORS.flatMap(fitOf);
  const [best = fitOf(' ').find(({ values }) => values > 0)] = fits
    .filter((fit) => fits.every((other) => fit.evenness >= 0.7 * other.evenness))
    .sort((a, b) => b.values - a.values);
  // Under a header with one name, the commas and spaces of `21,5` and `21.5 °C` separate nothing.
  const isOneColumn = lines.every((line, i) => (kindOf(line) === 'text') === (i === 0));
  const isInside = best && ', '.includes(best.separator) && isOneColumn && !lines[0].includes(',');
  return !best || isInside ? NONE : best.separator;
}

/** Cuts lines into rows that keep their own text. A stray quote spoils its own line and no other. */
class RowSplitter {
  private readonly parser: Papa.Parser;
  private readonly tidy: (text: string) => string;
  /** The start of a row whose quoted field may end in the next batch. */
  private waiting: string[] = [];
  private line = 1;
  private width = 0;

  constructor(private readonly separator: string) {
    const delimiter = separator === ' ' ? '\t' : separator;
    this.parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
    this.tidy = separator === ' ' ? spacesToTabs : spaceBeforeQuoteRemover(separator);
  }

  push(batch: readonly string[], isLast = false): TableRow[] {
    const lines = this.waiting.splice(0).concat(batch);
    const isPlain = this.separator !== ' ' && !lines.some((line) => line.includes('"'));
    if (isPlain) return lines.map((text) => ({ line: this.line++, cells: this.cut(text), text }));
    const { data, errors } = this.parse(lines);
    if (errors.length === 0 && data.length === lines.length) {
      return data.map((cells, i) => ({ line: this.line++, cells, text: lines[i] }));
    }

    const rows: TableRow[] = [];
    for (let start = 0; start < lines.length;) {
      const ahead = lines.slice(start, start + QUOTED_LINES);
      const row = this.firstRow(ahead);
      if (row === 'open' && !isLast && ahead.length < QUOTED_LINES) {
        this.waiting = ahead;
        break;
      }
      const { span, ...cut } =
        typeof row === 'string' ? { span: 1, cells: [ahead[0]], problem: STRAY_QUOTE } : row;
      rows.push({ line: this.line, text: ahead.slice(0, span).join('\n'), ...cut });
      this.line += span;
      start += span;
    }
    return rows;
  }

  /** Most files have no quotes, and this is faster than the parser or `split`. */
  private cut(line: string): string[] {
    // Most rows are as wide as the last, and an array that has to grow costs more than the cutting.
    const cells = new Array<string>(this.width);
    let width = 0;
    for (let start = 0, end = 0; end >= 0; start = end + 1) {
      end = line.indexOf(this.separator, start);
      cells[width++] = line.slice(start, end < 0 ? line.length : end);
    }
    if (width !== this.width) cells.length = this.width = width;
    return cells;
  }

  private firstRow(lines: readonly string[]): { cells: string[]; span: number } | 'open' | 'stray' {
    for (let span = 1; span <= lines.length; span++) {
      if (span > 1 && !lines[span - 1].includes('"')) continue;
      const { data, errors } = this.parse(lines.slice(0, span));
      if (errors.length === 0) return { cells: data[0], span };
      if (errors[0].code !== 'MissingQuotes') return 'stray';
    }
    return 'open';
  }

  private parse(lines: readonly string[]): Papa.ParseResult<string[]> {
    const text = `${this.tidy(lines.join('\n'))}\n`;
    const result = this.parser.parse(text, 0, false) as Papa.ParseResult<string[]>;
    // The empty row after the last line ending.
    result.data.pop();
    return result;
  }
}

function spacesToTabs(text: string): string {
  return text
    .replace(/"[^"]*"|[ \t\u00a0]+/g, (match) => (match.startsWith('"') ? match : '\t'))
    .replace(/^\t|\t$/gm, '');
}

/** Removes spaces before an opening quote, which the parser would otherwise take as plain text. */
function spaceBeforeQuoteRemover(separator: string): (text: string) => string {
  const escaped = `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const quotedOrSpace = new RegExp(`("[^"]*")|(^|${escaped}) +(?=")`, 'gm');
  return (text) => (text.includes(' "') ? text.replace(quotedOrSpace, '$1$2') : text);
}
