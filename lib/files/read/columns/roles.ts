import { tagNames, type Config } from '../../../config/config.js';
import { payloadTags } from '../../../config/payload.js';
import type { Variable } from '../../../config/variables.js';
import { UsageError } from '../../../errors.js';
import { USUAL_KEYS } from '../../../payloads/samples/fields.js';
import { findRecordColumns, tagIn } from '../../write/columns.js';
import { findDeviceColumn } from './device.js';
import { takeMarks } from './marks.js';
import { ColumnPool, named } from './pool.js';
import type { ReadOptions } from '../options.js';
import type { ColumnProfile } from './profile.js';
import type { Table } from '../table/table.js';
import { findTimeColumns } from '../times/time-columns.js';

/** What each column is for. */
export interface Roles {
  readonly device?: ColumnProfile;
  readonly id?: ColumnProfile;
  readonly time: readonly ColumnProfile[];
  /** The column of each tag, by the tag's name. */
  readonly tags: ReadonlyMap<string, ColumnProfile>;
  /** Where a row has a variable's quality code, by the variable's name. */
  readonly marks: ReadonlyMap<string, number>;
  /** The column of each configured variable, where the file has one. */
  readonly configured: readonly (ColumnProfile | undefined)[];
  /** The columns that have no role yet, and are not ignored. */
  readonly others: readonly ColumnProfile[];
  /** The file was written by `weir export`. */
  readonly isExport: boolean;
}

/** Flags come first, then the configuration, then what a column is called or looks like. */
export function assignRoles(
  table: Table,
  profiles: readonly ColumnProfile[],
  options: ReadOptions,
  config?: Config,
): Roles {
  const pool = new ColumnPool(
    table.name,
    profiles.filter((column) => !column.isVariable),
  );
  const names = pool.free.map(({ name }) => name);
  const record = findRecordColumns(names);
  const ignored = pool.takeIgnored(options);
  if (record) {
    for (const name of [record.partition, record.score, record.flag]) pool.takeNamed(name);
  }

  const settings = config?.payload ?? {};
  const [givenDevice, givenTime] = (['device', 'time'] as const).map((label) => {
    if (options[label] !== undefined) return pool.takeFlagged(`--${label}`, options[label]);
    const name = record?.[label] ?? settings[label];
    if (name === false) return [];
    const column = pool.takeNamed(name);
    return column && [column];
  });
  if (givenDevice && givenDevice.length > 1) throw new UsageError('--device: name one column.');

  const variables = config?.variables ?? [];
  const matched = pool.takeVariables(variables);
  const tags = new Map<string, ColumnProfile>();
  for (const [name, path] of tagPaths(config)) {
    // A column may name the device and be a tag as well.
    const column = record
      ? pool.takeNamed(
          ...pool.free.map((free) => free.name).filter((free) => tagIn(free, names) === name),
        )
      : (pool.takeNamed(path, name) ?? named(givenDevice ?? [], path));
    if (column) tags.set(name, column);
  }
  const marks = record ? takeMarks(pool, profiles) : new Map<string, number>();
  const device = givenDevice
    ? givenDevice.at(0)
    : pool.takeNamed(...USUAL_KEYS.device, findDeviceColumn(pool.free)?.name);
  const time = givenTime ?? findTimeColumns(pool.free).map((column) => pool.take(column));
  const id =
    settings.id === false || record
      ? undefined
      : (pool.takeNamed(settings.id) ?? takeOwnId(pool, table, config));
  const configured = variables.map(({ name, path = name }, index) => {
    if (!profiles.at(index)?.isVariable) return matched[index] ?? pool.takeSimilar(name);
    return ignored.some((column) => column.name === path) ? undefined : profiles[index];
  });
  // An export that has marks has them for every variable, so its other columns are tags.
  for (const column of marks.size > 0 ? pool.free : []) {
    if (!marks.has(column.name)) tags.set(tagIn(column.name, names), pool.take(column));
  }
  const isExport = record !== undefined;
  return { device, id, time, tags, marks, configured, others: pool.free, isExport };
}

/** Each configured tag and its path. A file has no topic, so a topic's tag is sought by its name. */
export function tagPaths(config?: Config): [name: string, path: string][] {
  if (!config) return [];
  const paths = new Map(payloadTags(config.payload));
  return tagNames(config).map((name) => [name, paths.get(name) ?? name]);
}

/** Gives variables their columns, from among those that have no role yet. */
export function withVariables(table: Table, roles: Roles, variables: readonly Variable[]): Roles {
  const pool = new ColumnPool(table.name, roles.others);
  const configured = pool
    .takeVariables(variables)
    .map((column, index) => column ?? pool.takeSimilar(variables[index].name));
  return { ...roles, configured, others: pool.free };
}

/** In JSON, `id` is the reading's own, as in a payload, unless it plainly names a few devices. */
function takeOwnId(pool: ColumnPool, table: Table, config?: Config): ColumnProfile | undefined {
  const column = table.format === 'json' ? named(pool.free, 'id') : undefined;
  const { device } = config?.payload ?? {};
  if (device && device.includes('{id}')) return undefined;
  const isOwn = column && (config || new Set(column.texts).size > column.texts.length / 2);
  return isOwn ? pool.take(column) : undefined;
}
