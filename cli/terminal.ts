import { count, counted } from '../lib/model/wording.js';
import { iso } from '../lib/time.js';

export { count, counted };

const CLEAR_LINE = '\r\u001b[K';

/** When progress was last shown, or began. Undefined once anything else has been written. */
let progressAt: number | undefined;

/** Results go to standard output. */
export function print(text = ''): void {
  endProgress();
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Prints the value if `--json` was given, and otherwise the text. */
export function printResult(
  flags: { readonly json?: boolean },
  value: unknown,
  text: string,
): void {
  print(flags.json ? JSON.stringify(value) : text);
}

/** Inferences and warnings go to standard error. */
export function note(text: string): void {
  endProgress();
  process.stderr.write(`${printable(text)}\n`);
}

/** One line that is rewritten on a terminal; elsewhere a line every few seconds. Quick work is silent. */
export function progress(text: string): void {
  const { isTTY, columns } = process.stderr;
  progressAt ??= Date.now();
  if (Date.now() - progressAt < (isTTY ? 200 : 5000)) return;
  progressAt = Date.now();
  const line = printable(text);
  process.stderr.write(isTTY ? CLEAR_LINE + line.slice(0, (columns || 80) - 1) : `${line}\n`);
}

/** Takes the line of progress off the terminal. `print` and `note` do so by themselves. */
export function endProgress(): void {
  if (progressAt !== undefined && process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  progressAt = undefined;
}

/** A time to the second. */
export function moment(time: number): string {
  return iso(time).replace(/\.\d+Z$/, 'Z');
}

/** Shows control characters as escapes, so that a device's name cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Lays out rows under a header. Numbers are written as counts and aligned to the right. */
export function table(header: readonly string[], rows: readonly (string | number)[][]): string {
  const cells = [header, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? count(cell) : printable(cell))),
  );
  const widths = header.map((_, i) => cells.reduce((w, row) => Math.max(w, row[i].length), 0));
  const align = (cell: string, i: number): string =>
    typeof rows[0]?.[i] === 'number' ? cell.padStart(widths[i]) : cell.padEnd(widths[i]);
  return cells.map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}

/** A table of items, from each column's heading and cell. A column that is false is left out. */
export function tableOf<T>(
  items: readonly T[],
  columns: Record<string, false | ((item: T) => string | number)>,
): string {
  const shown = Object.entries(columns).flatMap(([name, cell]) => (cell ? { name, cell } : []));
  const header = shown.map(({ name }) => name);
  const rows = items.map((item) => shown.map(({ cell }) => cell(item)));
  return table(header, rows);
}
