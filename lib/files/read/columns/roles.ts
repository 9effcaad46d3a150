import type { Config } from '../../../config/config.js';
import { UsageError } from '../../../errors.js';
import { USUAL_KEYS } from '../../../payloads/samples/fields.js';
import { fold } from '../../../payloads/values/text.js';
import { findRecordColumns } from '../../write/columns.js';
import { splitName } from '../table/column-names.js';
import { list } from '../notes.js';
import type { FileOptions } from '../options.js';
import type { ColumnProfile } from './profile.js';
import type { Table } from '../table/table.js';
import { findTimeColumns } from '../times/time-columns.js';

/** What each column is for. */
export interface Roles {
  readonly device?: ColumnProfile;
  readonly id?: ColumnProfile;
  readonly time: readonly ColumnProfile[];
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
  options: FileOptions,
  config?: Config,
): Roles {
  const pool = new ColumnPool(
    table.name,
    profiles.filter((column) => !column.isVariable),
  );
  const record = findRecordColumns(pool.free.map(({ name }) => name));
  const ignored = (options.ignore ?? []).flatMap((names) => pool.takeFlagged('--ignore', names));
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
  // Exact matches go first, so that the variable `t` cannot take the column of the variable `T`.
  const matched = variables
    .map(({ name, path = name }) => pool.takeExact(path))
    .map((column, index) => column ?? pool.takeNamed(variables[index].path, variables[index].name));
  const device = givenDevice
    ? givenDevice.at(0)
    : pool.takeNamed(...USUAL_KEYS.device, 'device id');
  const time = givenTime ?? findTimeColumns(pool.free).map((column) => pool.take(column));
  const id =
    settings.id === false
      ? undefined
      : (pool.takeNamed(settings.id) ?? takeOwnId(pool, table, config));
  const configured = variables.map(({ name, path = name }, index) => {
    if (!profiles.at(index)?.isVariable) return matched[index] ?? pool.takeSimilar(name);
    return ignored.some((column) => column.name === path) ? undefined : profiles[index];
  });
  return { device, id, time, configured, others: pool.free, isExport: record !== undefined };
}

/** In JSON, `id` is the reading's own, as in a payload, unless it plainly names a few devices. */
function takeOwnId(pool: ColumnPool, table: Table, config?: Config): ColumnProfile | undefined {
  const column = table.format === 'json' ? named(pool.free, 'id') : undefined;
  const isOwn = column && (config || new Set(column.texts).size > column.texts.length / 2);
  return isOwn ? pool.take(column) : undefined;
}

/** Hands out a file's columns, so that each gets at most one role. */
class ColumnPool {
  free: readonly ColumnProfile[];

  constructor(
    private readonly file: string,
    private readonly all: readonly ColumnProfile[],
  ) {
    this.free = all;
  }

  take(column: ColumnProfile): ColumnProfile {
    this.free = this.free.filter((other) => other !== column);
    return column;
  }

  takeExact(name: string): ColumnProfile | undefined {
    const column = this.free.find((other) => other.name === name);
    return column && this.take(column);
  }

  /** Takes the first of these that is free. */
  takeNamed(...names: readonly (string | undefined)[]): ColumnProfile | undefined {
    const column = names.map((name) => name && named(this.free, name)).find(Boolean);
    return column ? this.take(column) : undefined;
  }

  /** `Temperature (°F)` for the variable `temperature`, or `wind speed` for `wind_speed`. */
  takeSimilar(name: string): ColumnProfile | undefined {
    const key = (text: string): string => fold(splitName(text).base).replace(/[\s_-]/g, '');
    const matches = this.free.filter((column) => key(column.name) === key(name));
    return matches.length === 1 ? this.take(matches[0]) : undefined;
  }

  /** Takes the columns that a flag lists with commas. A name may have a comma of its own. */
  takeFlagged(flag: string, text: string): ColumnProfile[] {
    const names = named(this.all, text) ? [text] : text.split(',').filter((name) => name.trim());
    return names.map((name) => {
      const column = named(this.all, name);
      if (column) return this.take(column);
      const known = list(this.all.map((other) => other.name));
      throw new UsageError(`${flag}: ${this.file} has no column "${name}". It has ${known}.`);
    });
  }
}

/** Forgives letter case and spaces where nothing matches exactly. */
function named(columns: readonly ColumnProfile[], name: string): ColumnProfile | undefined {
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => fold(column.name) === fold(name))
  );
}
