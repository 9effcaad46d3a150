import type { Config } from '../../../config/config.js';
import { WeirError } from '../../../errors.js';
import { Fields, VariableFinder } from '../../../payloads/samples/fields.js';
import { isObject, writeJson } from '../../../payloads/json/json.js';
import { INPUT_LIMITS } from '../../../payloads/limits.js';
import { Problem, quote } from '../../../payloads/problem.js';
import { flatten, type Sample } from '../../../payloads/samples/sample.js';
import { DIALECTS } from '../../../payloads/dialects/index.js';
import { fold } from '../../../payloads/values/text.js';
import { count } from '../../../domain/wording.js';
import { uniqueNamer } from '../table/column-names.js';
import type { JsonRecord, JsonRecords } from './json-records.js';
import { LARGE_RECORD, longestListOfValues } from './json-size.js';
import type { Notify } from '../notes.js';
import type { Column, TableRow, Table } from '../table/table.js';

/**
 * Lays out JSON records, in any payload dialect, with a column for each path.
 * @param isLong Each record is one value. They are joined later, so no dialect may read them first.
 */
export function jsonTable(
  name: string,
  records: JsonRecords,
  config: Config | undefined,
  notify: Notify,
  isLong: boolean,
): Table {
  const columns: Column[] = config?.variables.map(({ name }) => ({ name, isVariable: true })) ?? [];
  const finder = config && new VariableFinder(config.variables, config.payload);
  const { device, time, id } = config?.payload ?? {};
  const metadataPaths = [device, time, id].filter((path) => typeof path === 'string');
  const indices = new Map<string, number>();
  const unique = uniqueNamer(notify);

  /** A path in another letter case is the same column, unless a record has both. */
  function columnOf(path: string, beside: Sample): number {
    let index = indices.get(path);
    if (index !== undefined) return index;
    const twin = [...indices.keys()].find(
      (other) => fold(other) === fold(path) && !beside.fields.has(other),
    );
    index = twin === undefined ? undefined : indices.get(twin);
    index ??= columns.push({ name: unique(path.trim()) }) - 1;
    refuseWide(indices.set(path, index).size);
    return index;
  }

  function refuseWide(fields: number): void {
    if (fields > INPUT_LIMITS.columns) {
      throw new WeirError(
        `${name} has more than ${count(INPUT_LIMITS.columns)} different fields. Each record should be one reading.`,
      );
    }
  }

  function cellsOf(sample: Sample): unknown[] {
    refuseWide(sample.fields.size);
    const fields = new Fields(sample, DIALECTS.valuePaths);
    const cells = finder?.values(fields) ?? [];
    for (const [path, value] of sample.fields) cells[columnOf(path, sample)] = value;
    // An object or an array where others have a value is a bad value, and not a missing one.
    for (const key of isObject(sample.root) ? Object.keys(sample.root) : []) {
      const index = sample.fields.has(key) ? undefined : indices.get(key);
      if (index !== undefined) cells[index] = fields.at(key);
    }
    if (sample.device !== undefined) cells[columnOf('device', sample)] = sample.device;
    if (sample.time !== undefined) cells[columnOf('time', sample)] = sample.time;
    for (const path of metadataPaths) {
      const value = fields.at(path);
      if (value !== undefined) cells[columnOf(path, sample)] = value;
    }
    return cells;
  }

  function rowsOf({ line, text, json }: JsonRecord): TableRow[] {
    if (json instanceof Problem) return [{ line, text, cells: [], problem: json }];
    // Each value of a list becomes a field, and making millions of those would exhaust the memory.
    if (text.length > LARGE_RECORD) refuseWide(longestListOfValues(json));
    const samples: readonly Sample[] | undefined =
      isLong && isObject(json)
        ? [{ fields: flatten(json), root: json }]
        : DIALECTS.samples(json, { receivedAt: 0, isVariableKey: finder?.isVariableKey });
    if (!samples) {
      return [
        {
          line,
          text,
          cells: [],
          problem: new Problem('malformed', `${quote(json)} is not an object`),
        },
      ];
    }
    return samples.map((sample) => ({
      line,
      text: sample.excerpt === undefined ? text : writeJson(sample.excerpt),
      cells: cellsOf(sample),
    }));
  }

  return {
    name,
    format: 'json',
    columns,
    async *rows(pass) {
      for await (const batch of records(pass)) yield batch.flatMap(rowsOf);
    },
  };
}
