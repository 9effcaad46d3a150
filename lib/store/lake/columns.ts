/**
 * The columns of the lake's table. Athena finds a column by its name in lower case, and takes only
 * letters, digits and underscores, so `PM2.5` is `pm2_5`.
 */
import { groupBy } from '../../collections.js';
import { RECORD_FIELDS } from '../../ingest/files/write/columns.js';
import {
  fieldColumn,
  tagColumn,
  variableColumns,
  type ExportColumn,
} from '../../ingest/files/write/record.js';
import { shortHash } from '../../hash.js';
import type { StoredReading } from '../../model/stored-reading.js';
import { DAY, iso } from '../../time.js';
import { PARTITION_COLUMN } from './paths.js';
import type { Schema, ShownVariable } from './schema.js';

/** A column for those who read the table. It holds the rows as they were resolved for its file. */
export type LakeColumn = ExportColumn<StoredReading>;

/** The columns of one variable or tag. */
export interface ColumnSet {
  /** The first holds the clean value, or the tag. */
  readonly columns: readonly LakeColumn[];
  /** Changes whenever the columns' names or contents would, such as with the unit. */
  readonly meaning: string;
  readonly variable?: ShownVariable;
  readonly tag?: string;
}

export const OWN_COLUMNS: readonly LakeColumn[] = [
  ...RECORD_FIELDS.map((field) => fieldColumn(field, field)),
  { name: 'lake_day', type: 'text', read: ({ time }) => dayOf(time) },
  { name: 'weir_key', type: 'text', read: ({ key }) => key },
  { name: 'weir_id', type: 'text', read: ({ id }) => id ?? null },
  { name: 'weir_tags', type: 'text', read: ({ tags }) => (tags ? JSON.stringify(tags) : null) },
  { name: 'weir_marks', type: 'text', read: ({ marks }) => (marks ? JSON.stringify(marks) : null) },
  { name: 'weir_rejected', type: 'boolean', read: ({ rejected }) => rejected ?? false },
];

/** Files have these too, so that Weir can read its rows back. They are no part of the table. */
export const ROW_COLUMNS = {
  receivedAt: 'weir_received',
  index: 'weir_index',
  key: 'weir_content_key',
  origin: 'weir_origin',
  arrival: 'weir_arrival',
} as const;

const RESERVED = [
  ...OWN_COLUMNS.map(({ name }) => name),
  ...Object.values(ROW_COLUMNS),
  PARTITION_COLUMN,
];

const namesOf = (variables: readonly ShownVariable[]): string[] =>
  variables.map(({ name }) => name);

/** The tags' columns, and then the variables'. Where names clash, a configured variable keeps its own. */
export function columnSets({ variables, tags }: Pick<Schema, 'variables' | 'tags'>): ColumnSet[] {
  const taken = new Set<string>(RESERVED);
  const isTaken = (name: string): boolean => taken.has(name) || name.endsWith('_quality');
  const claim = (names: readonly string[], salt?: string): string[] => {
    const claimed = names.map(plainNames(names, isTaken, salt));
    for (const name of claimed) taken.add(name);
    return claimed;
  };
  const ordinary = variables.filter(({ isApart }) => !isApart);
  const apart = variables.filter(({ isApart }) => isApart);
  const variableNames = claim(namesOf(ordinary));
  const tagNames = claim(tags, 'tag ');
  variableNames.push(...claim(namesOf(apart), 'apart '));

  const ofTags = tags.map((tag, i) => setOf({ tag }, [tagColumn(tag, tagNames[i])]));
  const ofVariables = [...ordinary, ...apart].map((variable, i) => {
    const name = variableNames[i];
    const [raw, reason] = claim([`${name}_raw`, `${name}_reason`], 'beside ');
    const names = { value: name, quality: `${name}_quality`, raw, reason };
    return setOf({ variable }, variableColumns(variable, names));
  });
  return [...ofTags, ...ofVariables];
}

export function meaningsOf(sets: readonly ColumnSet[]): Record<string, string> {
  return Object.fromEntries(sets.map(({ columns, meaning }) => [columns[0].name, meaning]));
}

function setOf(subject: Pick<ColumnSet, 'variable' | 'tag'>, columns: LakeColumn[]): ColumnSet {
  const { name = subject.tag, unit, weight } = subject.variable ?? {};
  const described = [name, unit, weight, columns.map((column) => [column.name, column.type])];
  return { ...subject, columns, meaning: shortHash(JSON.stringify(described), 6) };
}

let lastDay = { number: NaN, text: '' };

/** In UTC. Rows come day by day, and formatting a date for each would take longer than writing it. */
function dayOf(time: number): string {
  const number = Math.floor(time / DAY);
  if (number !== lastDay.number) lastDay = { number, text: iso(time).split('T')[0] };
  return lastDay.text;
}

function plain(name: string): string {
  const words = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (words.match(/[a-z0-9]+/g) ?? []).join('_').replace(/^(?![a-z])/, 'x');
}

/**
 * Gives each of `names` a distinct name that Athena takes. Where several come to the same, one that
 * is already written so keeps it, and the others get a hash of their own spelling.
 */
export function plainNames(
  names: readonly string[],
  isTaken: (name: string) => boolean = () => false,
  salt = '',
): (name: string) => string {
  const alike = groupBy(names, plain);
  return (name) => {
    const wanted = plain(name);
    const isFree = !isTaken(wanted) && (wanted === name || alike.get(wanted)?.length === 1);
    return isFree ? wanted : `${wanted}_${shortHash(salt + name, 6)}`;
  };
}
