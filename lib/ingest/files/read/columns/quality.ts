import { quote } from '../../../payloads/problem.js';
import { fold } from '../../../../text.js';
import { isMissingWord } from '../../../payloads/values/values.js';
import { QARTOD } from '../../qartod.js';
import type { Context } from '../options.js';
import { textOf } from '../table/cells.js';
import { looseName } from '../table/column-names.js';
import type { Cells, FileMark } from '../table/table.js';
import { memoised } from './names.js';
import type { ColumnPool } from './pool.js';
import type { ColumnProfile } from './profile.js';

type Quality = FileMark['quality'] | 'unjudged';

/** A column of marks about a whole row, spelt as `looseName` gives it, likeliest first. */
export const ROW_QUALITY = ['quality', 'qualitycode', 'qualityflag', 'qc', 'qcflag', 'qartod'];
/** How the name of a column of marks ends: `_qc_agg`, `_qartod_spike_test`, `_cd`. */
const MARKS = /(^|[ _.])((qa?c|qartod)([ _.]\w+)?|qf|cd|flags?|quality([ _]?(flag|code))?)$/i;
/** Other ways to name one after its variable: `qc_temp`, `flag_temp`, `tempQuality`, `TempQF`. */
const AFFIX = /^(qa?c|qf|flag|QA?C|QF|Flag|FLAG)[ _.]|(?<=[a-z\d])(QA?C|QF|Flag|Quality)$/;

/** The first that matches counts. OPC UA has many words such as `BadSensorFailure`. */
const WORDS: readonly (readonly [RegExp, Quality])[] = [
  [/^(good|ok|pass|valid|approved)/, 'good'],
  [/^(provisional|not.evaluated)/, 'unjudged'],
  [/^(suspect|uncertain|questionable|doubtful)/, 'suspect'],
  [/^(bad|fail|invalid|error|fault|reject)/, 'bad'],
  // The USGS writes A for approved or P for provisional, and then any remark.
  [/^([ap]\W+)?(eqp|mnt|dis|rat|\*\*\*)(\W|$)/, 'bad'],
  [/^[ap]\W*(\b(ice|bkw|fld|e)\b|[<>])|^ice$/, 'suspect'],
  [/^a(\W|$)/, 'good'],
  [/^p(\W|$)/, 'unjudged'],
];

/** Reads the marks of one column, on the scale that all its numbers together show. */
function scaleOf(
  { name, texts }: ColumnProfile,
  readsLabels = false,
): (text: string) => Quality | undefined {
  const numbers = [...new Set(texts)].map(Number).filter(Number.isInteger);
  const byCode = (code: number): Quality | undefined => {
    if (code === QARTOD.bad || code === QARTOD.suspect)
      return code === QARTOD.bad ? 'bad' : 'suspect';
    if (code === QARTOD.good) return 'good';
    return readsLabels || Object.values<number>(QARTOD).includes(code) ? 'unjudged' : undefined;
  };
  const scales: [applies: boolean, read: (code: number) => Quality | undefined][] = [
    // A digit for each of QARTOD's tests.
    [/tests$/i.test(name), (code) => byCode([4, 3].find((n) => `${code}`.includes(`${n}`)) ?? 1)],
    // OPC UA has the severity in the top two of 32 bits.
    [numbers.some((n) => Math.abs(n) >= 2 ** 30), (code) => byCode([1, 3, 4, 4][code >>> 30])],
    // OPC Classic has it in the top two of 8.
    [numbers.includes(192) && numbers.length < 30, (code) => byCode([4, 3, 4, 1][(code >> 6) & 3])],
    [readsLabels || numbers.every((n) => n >= 0 && n <= 9), byCode],
  ];
  const read = scales.find(([applies]) => applies)?.[1];
  return (text) => {
    if (isMissingWord(text)) return 'unjudged';
    if (Number.isInteger(Number(text))) return read?.(Number(text));
    return WORDS.find(([word]) => word.test(fold(text)))?.[1];
  };
}

/** Gives the worst mark that a row has in these columns. One that is not understood is noted. */
export function markReader(
  columns: readonly ColumnProfile[],
  { notify, options: { readsLabels } }: Context,
): (cells: Cells) => FileMark | undefined {
  const readers = columns.map((column) => {
    const qualityOf = scaleOf(column, readsLabels);
    let noted = 0;
    return memoised((cell): FileMark | null => {
      const [text, quality] = [textOf(cell), qualityOf(textOf(cell))];
      if (!quality && noted++ < 3) {
        notify(
          `${quote(text)} in "${column.name}" is not a known mark of quality, and is passed over.`,
        );
      }
      if (!quality || quality === 'unjudged' || (quality === 'good' && !readsLabels)) return null;
      return { quality, detail: `is marked ${quality} in the file: ${column.name} is ${text}` };
    });
  });
  return (cells) => {
    let worst: FileMark | undefined;
    for (let i = 0; i < columns.length && worst?.quality !== 'bad'; i++) {
      const mark = readers[i](cells[columns[i].index]);
      if (mark && !(worst && mark.quality === 'good')) worst = mark;
    }
    return worst;
  };
}

/** Takes the columns of marks, and gives those that count for each other column, by its index. */
export function takeMarks(
  pool: ColumnPool,
  all: readonly ColumnProfile[],
  isExport: boolean,
  readsLabels = false,
): Map<number, ColumnProfile[]> {
  // `quality`, or `air_quality` beside `air`, may well be a measurement.
  const areMarks = (column: ColumnProfile): boolean =>
    !/quality$/i.test(column.name) ||
    ((readsLabels || column.kind !== 'missing') &&
      column.texts.every(scaleOf(column, readsLabels)));
  const candidates = pool.free.filter(
    (column) => subjectsOf(column).length > 0 && areMarks(column),
  );
  const forRow = candidates.filter(
    ({ name }) => !isExport && ROW_QUALITY.includes(looseName(name)),
  );
  const marks = new Map<number, ColumnProfile[]>();
  for (const { name, written = name, index } of candidates.length > 0 ? all : []) {
    const own = candidates.filter((column) =>
      isExport
        ? column === exportedAs(`${written}_quality`, candidates)
        : subjectsOf(column).includes(looseName(name)),
    );
    const aggregate = own.filter((column) => /(agg|rollup|primary)\w*$/i.test(column.name));
    const counted = [...(aggregate.length > 0 ? aggregate : own), ...forRow];
    if (counted.length > 0) marks.set(index, counted);
    for (const column of [...own, ...forRow]) pool.take(column);
  }
  return marks;
}

/** The names of the columns that this one may mark, spelt as `looseName` gives them. */
function subjectsOf({ name }: ColumnProfile): string[] {
  const affixes = [MARKS, AFFIX].filter((affix) => affix.test(name));
  return affixes.map((affix) => looseName(name.replace(affix, '')));
}

/** Takes the two columns that `export --raw` adds to each variable. Unlike variables, they have no marks. */
export function takeRawColumns(
  pool: ColumnPool,
  all: readonly ColumnProfile[],
  marks: ReadonlyMap<number, unknown>,
): Map<number, readonly [raw: number, reason: number]> {
  const unmarked = pool.free.filter(({ index }) => !marks.has(index));
  const found = new Map<number, readonly [number, number]>();
  const added: ColumnProfile[] = [];
  for (const { index, name, written = name } of all.filter((own) => marks.has(own.index))) {
    const [raw, reason] = ['raw', 'reason'].map((end) => exportedAs(`${written}_${end}`, unmarked));
    if (!raw || !reason) return new Map();
    found.set(index, [raw.index, reason.index]);
    added.push(raw, reason);
  }
  for (const column of added) pool.take(column);
  return found;
}

/** Where a variable or a tag has the name of a column that an export adds, that column gets a prefix. */
function exportedAs(wanted: string, columns: readonly ColumnProfile[]): ColumnProfile | undefined {
  return [`weir_${wanted}`, wanted]
    .map((each) => columns.find(({ name, written = name }) => written === each))
    .find(Boolean);
}
