import { payloadTags } from '../../../../config/payload.js';
import type { DialectRegistry } from '../../../payloads/dialects/registry.js';
import { isList, isObject, isScalar, writeJson } from '../../../payloads/json/json.js';
import { Problem, quote } from '../../../payloads/problem.js';
import { Fields } from '../../../payloads/samples/fields.js';
import { flatten } from '../../../payloads/samples/flatten.js';
import type { Sample } from '../../../payloads/samples/sample.js';
import { VariableFinder } from '../../../payloads/samples/variable-finder.js';
import { fold } from '../../../../text.js';
import { findRecordColumns } from '../../write/columns.js';
import type { Context } from '../options.js';
import { uniqueNamer } from '../table/column-names.js';
import { refuseWide, type Column, type TableRow, type Table } from '../table/table.js';
import { LARGE_RECORD, type JsonRecord, type JsonRecords } from './json-records.js';

/**
 * Lays out JSON records with a column for each path. They are read as a stack reads payloads,
 * except that `payload.decoder` is not run.
 * @param isLong Each record is one value. They are joined later, so no dialect may read them first.
 */
export function jsonTable(
  name: string,
  records: JsonRecords,
  dialects: DialectRegistry,
  isLong: boolean,
  { config, notify }: Context,
): Table {
  const columns: Column[] = config?.variables.map(({ name }) => ({ name, isVariable: true })) ?? [];
  const finder = config && new VariableFinder(config.variables, config.payload);
  const settings = config?.payload ?? {};
  const metadataPaths = [settings.device, settings.time, settings.id]
    .filter((path) => typeof path === 'string')
    .concat(payloadTags(settings).map(([, path]) => path));
  // Decided by the first record. No dialect reads an export, whose fields are its columns.
  let isExport: boolean | undefined;
  const indices = new Map<string, number>();
  const unique = uniqueNamer(notify);

  const refuseMany = (fields: number): void => refuseWide(name, fields, 'different fields');

  /** A path in another letter case is the same column, unless a record has both. */
  function columnOf(path: string, beside: Sample): number {
    let index = indices.get(path);
    if (index !== undefined) return index;
    const namesake = [...indices.keys()].find(
      (other) => fold(other) === fold(path) && !beside.fields.has(other),
    );
    index = namesake === undefined ? undefined : indices.get(namesake);
    index ??= columns.push({ name: unique(path.trim()) }) - 1;
    refuseMany(indices.set(path, index).size);
    return index;
  }

  function cellsOf(sample: Sample): Pick<TableRow, 'cells' | 'marks' | 'problem'> {
    refuseMany(sample.fields.size);
    const fields = new Fields(sample, dialects.valuePaths);
    const {
      sent: cells = [],
      marks = [],
      problem = sample.problem,
    } = finder?.valuesIn(fields) ?? {};
    if (problem) return { cells: [], problem };
    for (const [path, mark] of sample.marks ?? []) marks[columnOf(path, sample)] = mark;
    for (const [path, value] of sample.fields) cells[columnOf(path, sample)] = value;
    // An object or an array where others have a value is a bad value, and not a missing one.
    for (const key of isObject(sample.root) ? Object.keys(sample.root) : []) {
      const index = sample.fields.has(key) ? undefined : indices.get(key);
      if (index !== undefined) cells[index] = fields.at(key);
    }
    if (sample.device !== undefined) cells[columnOf('device', sample)] = sample.device;
    if (sample.time !== undefined) cells[columnOf('time', sample)] = sample.time;
    for (const path of isExport ? [] : metadataPaths) {
      const value = fields.at(path);
      if (value !== undefined) cells[columnOf(path, sample)] = value;
    }
    return marks.some(Boolean) ? { cells, marks } : { cells };
  }

  function samplesIn(json: unknown): readonly Sample[] | undefined {
    if (isObject(json) && (isExport ??= findRecordColumns(Object.keys(json)) !== undefined)) {
      return [{ fields: new Map(Object.entries(json)), root: json }];
    }
    if (isObject(json) && isLong) return [{ fields: flatten(json), root: json }];
    const samples = dialects.samples(json, { receivedAt: 0, isVariableKey: finder?.isVariableKey });
    return finder ? samples?.map((one) => finder.withNamedValue(one)) : samples;
  }

  function rowsOf({ line, text, json }: JsonRecord): TableRow[] {
    if (json instanceof Problem) return [{ line, text, cells: [], problem: json }];
    // Each value of a list becomes a field, and making millions of those would exhaust the memory.
    if (text.length > LARGE_RECORD) refuseMany(longestListOfValues(json));
    const samples = samplesIn(json);
    if (!samples) {
      const expected = isObject(json) ? `in the format ${settings.format}` : 'an object';
      const problem = new Problem('malformed', `${quote(json)} is not ${expected}`);
      return [{ line, text, cells: [], problem }];
    }
    const rows = samples.map((sample): TableRow => ({
      line,
      text: sample.excerpt === undefined ? text : writeJson(sample.excerpt),
      ...cellsOf(sample),
    }));
    if (!config || rows.length === 1) return rows;
    const isEmpty = rows.map(
      ({ cells, problem }) =>
        !problem && config.variables.every((_, i) => (cells[i] ?? null) === null),
    );
    return isEmpty.includes(false)
      ? rows.filter((_, i) => !samples[i].isPart || !isEmpty[i])
      : rows;
  }

  const rows: Table['rows'] = async function* (pass) {
    for await (const batch of records(pass)) yield batch.flatMap(rowsOf);
  };
  return { name, format: 'json', columns, rows };
}

function longestListOfValues(json: unknown): number {
  if (isScalar(json)) return 0;
  const items: readonly unknown[] = isList(json) ? json : Object.values(json as object);
  if (isList(json) && items.every(isScalar)) return items.length;
  return items.reduce<number>((longest, item) => Math.max(longest, longestListOfValues(item)), 0);
}
