import { fold } from '../../../text.js';

/** What an export says about a reading, before its values. */
export const RECORD_FIELDS = ['time', 'device', 'partition', 'score', 'flag'] as const;

export type RecordColumns = Record<(typeof RECORD_FIELDS)[number], string>;

const PREFIX = 'weir_';
/** Stands before a tag whose name another column has. */
export const TAG_PREFIX = 'tag_';

/** Variables keep their names. Where one is called `time`, the record's own time is `weir_time`. */
export function recordColumns(variables: readonly string[]): RecordColumns {
  return nameEach(columnNamer(variables));
}

/** Names further columns. A name that is taken, in any case, gets a prefix until it is free. */
export function columnNamer(names: readonly string[]): (wanted: string, prefix?: string) => string {
  const taken = new Set(names.map(fold));
  return (wanted, prefix = PREFIX) => {
    let name = wanted;
    while (taken.has(fold(name))) name = prefix + name;
    taken.add(fold(name));
    return name;
  };
}

/** Which of a file's columns are the record's own, if the file is an export. */
export function findRecordColumns(columns: readonly string[]): RecordColumns | undefined {
  const names = new Set(columns.map(fold));
  const mostPrefixed = (name: string): string =>
    names.has(PREFIX + name) ? mostPrefixed(PREFIX + name) : name;
  return RECORD_FIELDS.every((field) => names.has(field)) ? nameEach(mostPrefixed) : undefined;
}

/** The tag that a column of an export holds, if it holds one: `tag_flag` beside `flag` is `flag`. */
export function tagIn(column: string, columns: readonly string[]): string {
  const rest = column.slice(TAG_PREFIX.length);
  const isRenamed = column.startsWith(TAG_PREFIX) && columns.map(fold).includes(fold(rest));
  return isRenamed ? rest : column;
}

function nameEach(nameOf: (field: string) => string): RecordColumns {
  return Object.fromEntries(RECORD_FIELDS.map((field) => [field, nameOf(field)])) as RecordColumns;
}

/** A spreadsheet runs a cell that starts so as a formula. An apostrophe before it makes it text. */
const FORMULA = /^'*[=+\-@\t\r＝＋－＠]/;

export function guardFormula(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguardFormula(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}
