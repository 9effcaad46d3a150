import { parseConfig, type ConfigInput } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import { WeirError } from '../../errors.js';
import { inferVariables } from './infer.js';
import { list, type Say } from './notes.js';
import type { Roles } from './roles.js';
import type { Profile } from './survey.js';
import type { Table } from './table.js';

/** A variable and the column that it is read from. */
export interface Binding {
  readonly variable: Variable;
  readonly column: Profile | undefined;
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
  readonly say: Say;
}

export function bindInferred({ table, roles, codes, say }: Context): Bindings {
  const inferred = [...inferVariables(table.name, roles, codes, say)];
  const input = Object.fromEntries(inferred.map(([{ name }, variable]) => [name, variable]));
  // The order is the configuration's own, in which JavaScript puts names such as "2" first.
  const { variables } = parseConfig({ name: 'file', partitions: ['file'], variables: input });
  const columns = new Map(inferred.map(([column]) => [column.name, column]));
  return {
    input,
    bindings: variables.map((variable) => ({ variable, column: columns.get(variable.name) })),
  };
}

export function bindConfigured(
  { table, roles, codes, say }: Context,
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
  if (absent.length > 0) say(`No values were found for ${list(absent)}.`);
  if (unused && table.format !== 'json') say(`Not in the configuration, and left out: ${unused}.`);
  const input = Object.fromEntries(bindings.map(({ variable: { name, ...rest } }) => [name, rest]));
  return { input, bindings };
}
