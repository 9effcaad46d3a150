/** Says what a table's columns mean and where its numbers came from, as a Frictionless Data Package. */
import type { Config } from '../config/config.js';
import { QARTOD } from '../ingest/files/qartod.js';
import { guardFormula } from '../ingest/files/write/columns.js';
import type { ExportFormat } from '../ingest/files/write/index.js';
import type { ColumnPart, ExportColumn } from '../ingest/files/write/record.js';
import { editJson, type EditRecord } from '../model/edit-record.js';
import { packageVersion } from '../package.js';
import type { TableOptions, TableSchema } from './table.js';

/** What the readings were judged by. */
export interface Origin {
  readonly config: Config;
  /** The id of the taught model, or null. */
  readonly model: string | null;
  /** Those in force that cover any of the readings. */
  readonly edits: readonly EditRecord[];
  /** The files that were replayed, or how the stored readings were chosen. */
  readonly source: object;
}

const FIELDS: Partial<Record<string, string>> = {
  time: 'When the reading was taken.',
  start: 'The start of the interval.',
  device: 'The device.',
  partition: 'The partition that the reading resembles most.',
  score: 'Larger for a more unusual reading.',
  flag: 'Why the whole reading was rejected, or would have been.',
};

const PARTS: Record<Exclude<ColumnPart, 'field'>, (name: string) => string> = {
  tag: (name) => `The tag ${name}.`,
  value: (name) => `${name}, corrected, and empty if it is bad or missing.`,
  quality: (name) =>
    `The QARTOD code of ${name}: 1 good, 2 not judged, 3 suspect, 4 bad, 9 missing.`,
  raw: (name) => `${name} as it arrived.`,
  reason: (name) => `Why ${name} is suspect, bad or corrected.`,
  mean: (name) =>
    `The mean of the clean values of ${name}, weighted by time where it is reported on change.`,
  sum: (name) => `The sum of the clean values of ${name}.`,
  increase: (name) =>
    `How much the counter ${name} rose up to its clean values in the interval, across resets.`,
  direction: (name) => `The circular mean of the clean values of ${name}.`,
  share: (name) => `The share of the time for which ${name} was true.`,
  commonest: (name) => `The commonest clean value of ${name}.`,
  min: (name) => `The least clean value of ${name}.`,
  max: (name) => `The greatest clean value of ${name}.`,
  count: (name) => `How many clean values of ${name} there are.`,
  coverage: (name) => `The share of the expected values of ${name} that were usable, from 0 to 1.`,
  estimate: (name) => `An estimate of ${name} where it is empty. It is no measurement.`,
  error: (name) =>
    `The standard error of the estimate of ${name}. About 95% of true values lie within two.`,
};

const WITHOUT_UNIT = ['field', 'tag', 'quality', 'reason', 'count', 'coverage'];
const TYPES = {
  time: 'datetime',
  number: 'number',
  code: 'integer',
  boolean: 'boolean',
  text: 'string',
};
const MEDIA = {
  csv: 'text/csv',
  jsonl: 'application/jsonl',
  parquet: 'application/vnd.apache.parquet',
};

/** @param path Relative to the package. */
export function dataPackage(
  file: { readonly path: string; readonly format: ExportFormat },
  columns: readonly ExportColumn<never>[],
  { variables }: TableSchema,
  { every, timeZone = 'UTC', sum, onChange, fill }: TableOptions,
  { config, model, edits, source }: Origin,
): object {
  const { path, format } = file;
  const fields = columns.map(
    ({ name, type, holds: { part, name: subject } = { part: 'field', name } }) => ({
      name: format === 'csv' ? guardFormula(name) : name,
      type: TYPES[type],
      format: type === 'time' && format !== 'parquet' ? '%Y-%m-%dT%H:%M:%S.%f%z' : undefined,
      description: part === 'field' ? FIELDS[subject] : PARTS[part](subject),
      unit: WITHOUT_UNIT.includes(part)
        ? undefined
        : variables.find((own) => own.name === subject)?.unit,
    }),
  );
  const { type, gate, rules, groups, weir } = config;
  return {
    name: weir.name.toLowerCase(),
    resources: [
      {
        name: 'readings',
        path,
        format,
        mediatype: MEDIA[format],
        encoding: format === 'parquet' ? undefined : 'utf-8',
        schema: { fields },
      },
    ],
    weir: {
      version: packageVersion(),
      source,
      table: { every, timeZone: every && timeZone, sum, onChange, fill },
      qualityCodes: QARTOD,
      settings: { type, variables: config.variables, gate, rules, groups },
      model,
      edits: edits.map(editJson),
    },
  };
}
