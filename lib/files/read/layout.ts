import type { Config } from '../../config/config.js';
import { ColumnPool } from './columns/pool.js';
import { profileColumns } from './columns/profile.js';
import { assignRoles, withVariables, type Roles } from './columns/roles.js';
import { findEmptyVariable, findLongForm } from './long/columns.js';
import { pivot } from './long/pivot.js';
import { list, type Notify } from './notes.js';
import type { ReadOptions } from './options.js';
import type { Table } from './table/table.js';
import { timesIn, type Times } from './times/times.js';

/** A table with a row for each reading, and what its columns are for. */
export interface Layout {
  readonly table: Table;
  readonly roles: Roles;
  readonly times: Times;
  /** How many columns were known when the roles were given. JSON may add more. */
  readonly width: number;
}

/** @param isCode Whether text is one of the user's own codes for "missing". */
export async function layoutOf(
  table: Table,
  isCode: (text: string) => boolean,
  options: ReadOptions,
  config: Config | undefined,
  notify: Notify,
): Promise<Layout> {
  const profiles = await profileColumns(table, isCode);
  const long = findLongForm(table, profiles, options, config);
  const roles = long?.roles ?? assignRoles(table, profiles, options, config);

  const empty = long || roles.isExport ? undefined : findEmptyVariable(roles);
  if (empty) {
    notify(
      `The column "${empty.name}" is empty, so no row names its variable, and all values are read as one variable's.`,
    );
  }
  if (roles.isExport) notify('This is an export, so its partition, score and flag are left out.');
  const { timeZone = config?.payload.timeZone, dateOrder } = options;
  const usualOrder = config?.payload.dateOrder;
  const times = await timesIn(table, roles.time, { timeZone, dateOrder, usualOrder }, notify);
  if (roles.device) notify(`Device: ${roles.device.name}.`);
  if (roles.tags.size > 0) notify(`Tags: ${list([...roles.tags.keys()])}.`);
  if (!long) return { table, roles, times, width: profiles.length };

  notify(
    `Each row is one value of the variable in "${long.variable.name}". Those of one device and time are joined.`,
  );
  const unused = roles.others.filter(({ kind }) => kind !== 'missing').map(({ name }) => name);
  if (unused.length > 0) notify(`Left out: ${list(unused)}.`);
  const { table: wide, firstVariable, marks } = await pivot(table, long, times, notify);
  try {
    const pool = new ColumnPool(table.name, await profileColumns(wide, isCode, firstVariable));
    pool.takeIgnored({ ...options, ignore: long.ignored });
    const pivoted = { ...roles, marks, others: pool.free };
    return {
      table: wide,
      roles: withVariables(wide, pivoted, config?.variables ?? []),
      times,
      width: wide.columns.length,
    };
  } catch (error) {
    wide.close?.();
    throw error;
  }
}
