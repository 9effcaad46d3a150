import { parseConfig, type ConfigInput } from '../../../config/config.js';
import type { Variable } from '../../../config/variables.js';
import { WeirError } from '../../../errors.js';
import { inferVariables } from './infer.js';
import { list, type Notify } from '../notes.js';
import { withVariables, type Roles } from './roles.js';
import type { ColumnProfile } from './profile.js';
import type { Table } from '../table/table.js';

/** A variable and the column that it is read from. */
export interface Binding {
  readonly variable: Variable;
  readonly column: ColumnProfile | undefined;
}

export interface Bindings {
  /** In the order of a reading's values. */
  readonly bindings: readonly Binding[];
  /** The same variables as a configuration file has them. */
  readonly input: ConfigInput['variables'];
}

interface Context {
  readonly table: Table;
  readonly roles: Roles;
  /** The values that `--missing` gave. */
  readonly codes: readonly (number | string)[];
  readonly notify: Notify;
}

export function bindInferred({ table, roles, codes, notify }: Context): Bindings {
  const inferred = [...inferVariables(table.name, roles, codes, notify)];
  const input = Object.fromEntries(inferred.map(([{ name }, variable]) => [name, variable]));
  const variables = variablesOf(input);
  const columns = new Map(inferred.map(([column]) => [column.name, column]));
  return {
    input,
    bindings: variables.map((variable) => ({ variable, column: columns.get(variable.name) })),
  };
}

/** In the configuration's own order, in which JavaScript puts names such as "2" first. */
export function variablesOf(input: ConfigInput['variables']): readonly Variable[] {
  return parseConfig({ name: 'file', partitions: ['file'], variables: input }).variables;
}

/** Binds the variables of several files to those columns that this one has. */
export function bindShared({ table, roles }: Context, variables: readonly Variable[]): Bindings {
  const { configured } = withVariables(table, roles, variables);
  return withInput(variables.map((variable, index) => ({ variable, column: configured[index] })));
}

export function bindConfigured(
  { table, roles, codes, notify }: Context,
  variables: readonly Variable[],
): Bindings {
  const bindings = variables.map((variable, index) => ({
    variable: { ...variable, missing: [...variable.missing, ...codes] },
    column: roles.configured[index],
  }));
  const absent = bindings
    .filter(({ column }) => !column?.cells.length)
    .map(({ variable }) => variable.name);
  const unused = list(
    roles.others.filter(({ kind }) => kind !== 'missing').map(({ name }) => name),
  );
  if (absent.length === variables.length && (unused || bindings.every(({ column }) => !column))) {
    const others = unused && ` Its columns are ${unused}.`;
    throw new WeirError(
      `${table.name} has none of the configured variables (${list(absent)}).${others}`,
    );
  }
  if (absent.length > 0) notify(`No values were found for ${list(absent)}.`);
  if (unused && table.format !== 'json')
    notify(`Not in the configuration, and left out: ${unused}.`);
  return withInput(bindings);
}

function withInput(bindings: readonly Binding[]): Bindings {
  const input = Object.fromEntries(bindings.map(({ variable: { name, ...rest } }) => [name, rest]));
  return { input, bindings };
}
