import Papa from 'papaparse';
import { Problem } from '../../../payloads/problem.js';
import type { TableRows, TableRow } from '../table/table.js';
import type { TextFile } from '../input/text.js';

/** How far a quoted field may run before its opening quote is taken for a stray one. */
const QUOTED_LINES = 50;
const STRAY_QUOTE = new Problem('malformed', 'the row has a stray quote');

/** @param separator A space stands for any run of spaces and tabs. */
export function delimitedRows(file: TextFile, separator: string): TableRows {
  return async function* (pass) {
    const splitter = new RowSplitter(separator);
    for await (const lines of file.lines(pass)) yield splitter.push(lines);
    yield splitter.push([], true);
  };
}

/** Cuts lines into rows that keep their own text. A stray quote spoils its own line and no other. */
export class RowSplitter {
  private readonly parser: Papa.Parser;
  private readonly tidy: (text: string) => string;
  /** The start of a row whose quoted field may end in the next batch. */
  private waiting: string[] = [];
  private line = 1;

  constructor(separator: string) {
    const delimiter = separator === ' ' ? '\t' : separator;
    this.parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
    this.tidy = separator === ' ' ? spacesToTabs : spaceBeforeQuoteRemover(separator);
  }

  push(batch: readonly string[], isLast = false): TableRow[] {
    const lines = this.waiting.splice(0).concat(batch);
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
    const result = this.parser.parse(
      `${this.tidy(lines.join('\n'))}\n`,
      0,
      false,
    ) as Papa.ParseResult<string[]>;
    // The empty row after the last line ending.
    result.data.pop();
    return result;
  }
}

function spacesToTabs(text: string): string {
  return text
    .replace(/"[^"]*"|[ \t]+/g, (match) => (match.startsWith('"') ? match : '\t'))
    .replace(/^\t|\t$/gm, '');
}

/** Removes spaces before an opening quote, which the parser would otherwise take as plain text. */
function spaceBeforeQuoteRemover(separator: string): (text: string) => string {
  const escaped = `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const quotedOrSpace = new RegExp(`("[^"]*")|(^|${escaped}) +(?=")`, 'gm');
  return (text) => (text.includes(' "') ? text.replace(quotedOrSpace, '$1$2') : text);
}
