import type { Config } from '../../lib/config/config.js';
import { UsageError } from '../../lib/errors.js';
import { USUAL_KEYS } from '../../lib/payloads/fields.js';
import { fold } from '../../lib/payloads/text.js';
import { findRecordColumns } from '../export/columns.js';
import { splitName } from './grid.js';
import type { FileOptions } from './options.js';
import type { Profile } from './survey.js';
import { findColumn, flaggedColumns, type Table } from './table.js';
import { findTimeColumns } from './time-columns.js';

/** What each column is for. */
export interface Roles {
  readonly device?: Profile;
  readonly id?: Profile;
  readonly time: readonly Profile[];
  /** With a configuration: the column of each variable, where the file has one. */
  readonly configured?: readonly (Profile | undefined)[];
  /** The columns that have no role yet, and are not ignored. */
  readonly others: readonly Profile[];
  /** The file was written by `weir export`. */
  readonly isExport: boolean;
}

/** Flags come first, then the configuration, then what a column is called or looks like. */
export function assignRoles(
  table: Table,
  profiles: readonly Profile[],
  options: FileOptions,
  config?: Config,
): Roles {
  const flagged = (flag: string, names: string): Profile[] =>
    flaggedColumns({ ...table, columns: profiles }, flag, names).map((index) => profiles[index]);
  const free = new Set(profiles.filter((column) => !column.isVariable));
  const take = <T extends Profile | undefined>(column: T): T => {
    if (column) free.delete(column);
    return column;
  };
  const named = (...names: readonly (string | undefined)[]): Profile | undefined => {
    const columns = [...free];
    return names
      .map((name) => (name === undefined ? undefined : columns[findColumn(columns, name)]))
      .find(Boolean);
  };

  const ignored = (options.ignore ?? []).flatMap((names) => flagged('--ignore', names)).map(take);
  const record = findRecordColumns(
    profiles.filter((column) => !column.isVariable).map(({ name }) => name),
  );
  if (record) [record.partition, record.score, record.flag].forEach((name) => take(named(name)));

  const settings = config?.payload ?? {};
  const chosen = (label: 'device' | 'time', names: string | undefined): Profile[] | undefined => {
    if (names !== undefined) return flagged(`--${label}`, names).map(take);
    const column = record ? named(record[label]) : named(settings[label] || undefined);
    if (column) return [take(column)];
    return settings[label] === false ? [] : undefined;
  };
  const [chosenDevice, chosenTime] = [
    chosen('device', options.device),
    chosen('time', options.time),
  ];
  if (chosenDevice && chosenDevice.length > 1) throw new UsageError('--device: name one column.');

  const configured = config?.variables.map(({ name, path }, index) => {
    const column = take(named(path, name));
    if (!profiles[index]?.isVariable) return column;
    return ignored.some((other) => other.name === (path ?? name)) ? undefined : profiles[index];
  });
  const device = chosenDevice ? chosenDevice.at(0) : take(named(...USUAL_KEYS.device, 'device id'));
  const time = chosenTime ?? findTimeColumns([...free]).map(take);
  const id =
    settings.id === false ? undefined : (named(settings.id) ?? ownId(table, named('id'), config));
  take(id);
  return {
    device,
    id,
    time,
    configured: configured?.map(
      (column, i) =>
        column ??
        (profiles[i]?.isVariable
          ? undefined
          : take(similar([...free], config?.variables[i].name ?? ''))),
    ),
    others: [...free],
    isExport: record !== undefined,
  };
}

/** In JSON, `id` is the reading's own, as in a payload, unless it plainly names a few devices. */
function ownId(table: Table, column: Profile | undefined, config?: Config): Profile | undefined {
  if (table.format !== 'json' || !column) return undefined;
  return config || new Set(column.texts).size > column.texts.length / 2 ? column : undefined;
}

/** `Temperature (°F)` for the variable `temperature`, or `wind speed` for `wind_speed`. */
function similar(columns: readonly Profile[], name: string): Profile | undefined {
  const key = (text: string): string => fold(splitName(text).base).replace(/[\s_-]/g, '');
  const matches = columns.filter((column) => key(column.name) === key(name));
  return matches.length === 1 ? matches[0] : undefined;
}
