import { parseConfig, type ConfigInput } from '../../../../config/config.js';
import type { Variable } from '../../../../config/variables.js';
import { holdsNumbers } from '../../../../config/kinds.js';
import { WeirError } from '../../../../errors.js';
import type { DecimalMark } from '../../../payloads/values/numbers.js';
import { list } from '../notes.js';
import type { Context } from '../options.js';
import type { Table } from '../table/table.js';
import { findDecimalMarks } from './decimal.js';
import { inferVariables } from './infer.js';
import { ColumnPool } from './pool.js';
import type { ColumnProfile } from './profile.js';
import type { Roles } from './roles.js';

/** A variable, the column that it is read from, and how that writes its numbers. */
export interface Binding {
  readonly variable: Variable;
  readonly column: ColumnProfile | undefined;
  readonly decimal: DecimalMark | undefined;
}

/** The variables as a configuration file has them. */
type Input = ConfigInput['variables'];

/**
 * Gives each variable its column, in the order of a reading's values.
 * @param codes The values that `--missing` gave.
 */
export function bind(
  table: Table,
  roles: Roles,
  codes: readonly (number | string)[],
  { options, config, notify }: Context,
  shared?: Input,
): { bindings: Binding[]; input: Input } {
  const configured = config?.variables.map((each) => ({
    ...each,
    missing: [...each.missing, ...codes],
  }));
  const entries = configured?.map(({ name, ...rest }) => [name, rest] as const);
  const input = entries
    ? Object.fromEntries(entries)
    : (shared ?? inferVariables(table.name, roles, codes, notify));
  const variables = configured ?? variablesOf(input);
  const pool = new ColumnPool(table.name, roles.others);
  const columns = config ? roles.configured : pool.takeVariables(variables, true);
  if (config) {
    const absent = variables.filter((_, i) => !columns[i]?.cells.length).map(({ name }) => name);
    const unused = list(pool.free.filter(({ cells }) => cells.length > 0).map(({ name }) => name));
    if (absent.length === variables.length && (unused || !columns.some(Boolean))) {
      const detail = `(${list(absent)}).${unused && ` Its columns are ${unused}.`}`;
      throw new WeirError(`${table.name} has none of the configured variables ${detail}`);
    }
    if (absent.length > 0) notify(`No values were found for ${list(absent)}.`);
    if (unused && table.format !== 'json')
      notify(`Not in the configuration, and left out: ${unused}.`);
  }
  const numeric = columns.map((column, i) => (holdsNumbers(variables[i]) ? column : undefined));
  const marks = options.decimal ? [] : findDecimalMarks(table, numeric, notify);
  const bindings = variables.map((variable, i) => ({
    variable,
    column: columns[i],
    decimal: options.decimal ?? marks[i],
  }));
  return { input, bindings };
}

/** In the configuration's own order, in which JavaScript puts names such as "2" first. */
export function variablesOf(input: Input): readonly Variable[] {
  return parseConfig({ name: 'file', partitions: ['file'], variables: input }).variables;
}
