/** What is recorded of a Parquet file: in the table's log, and in its own footer. */
import * as z from 'zod';
import { plainFormat } from '../../formats/encodings.js';
import * as is from '../../model/fields.js';
import type { Row } from '../../model/row.js';
import { variableStats } from '../../model/tally/tally.js';
import type { Value } from '../../model/values.js';
import { extentSchema, rangeSchema, summarySchema } from './summary.js';

/** Each variable's name, its count of clean numbers, and the middles of equal shares of them. */
const spread = is.list(z.tuple([is.text, is.number, is.list(is.number)]).readonly());

const file = summarySchema.extend({
  /** Relative to the table's folder. */
  path: is.text,
  bytes: is.number,
  /** Whether its readings were taken at about the time that they arrived. */
  isTimely: is.boolean,
  /** The `meaning` of each of its column sets, by the name of the set's first column. */
  meanings: z.record(is.text, is.text),
  /** By column, for the score and each clean number. A column that has only nulls is left out. */
  ranges: z.record(is.text, rangeSchema),
  spread: spread.optional(),
  /** Of each variable's clean numbers. */
  stats: z.array(variableStats).optional(),
});

/** `names` has the first and the last of its devices' names. */
const rowGroup = extentSchema.extend({ names: z.tuple([is.text, is.text]) });

const footer = z.object({
  /** Each variable's name, the column of its raw values, and their unit. */
  variables: is.list(z.tuple([is.text, is.text, is.textOrNull]).readonly()),
  groups: is.list(rowGroup),
});

export const fileFormat = plainFormat('lake file', file);
/** This versions the Parquet file's columns, too. */
export const footerFormat = plainFormat("lake file's footer", footer);

export type Spread = is.Of<typeof spread>;
export type LakeFile = is.Of<typeof file>;
export type RowGroup = is.Of<typeof rowGroup>;
export type Footer = is.Of<typeof footer>;

/** The JSON in a row's `weir_origin` column. Many rows have the same, so Parquet's dictionary makes it nearly free. */
export type Origin = readonly [topic: string, home: string | null, keptDays: number | null];

/** The JSON in a row's `weir_arrival` column. Most rows have none of this, and a null there. */
export interface Arrival extends Pick<Row, 'findings' | 'objection'> {
  /** Values that their variable's raw column does not hold as they arrived, with their units. */
  readonly originals?: readonly (readonly [variable: string, value: Value, unit: string | null])[];
}
