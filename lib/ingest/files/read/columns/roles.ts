import { tagNames, type Config } from '../../../../config/config.js';
import { payloadTags } from '../../../../config/payload.js';
import { UsageError } from '../../../../errors.js';
import { USUAL_KEYS } from '../../../payloads/samples/fields.js';
import { isKnownUnit } from '../../../../model/units/convert.js';
import { findRecordColumns, tagIn } from '../../write/columns.js';
import { list, type Notify } from '../notes.js';
import type { Context } from '../options.js';
import { looseName } from '../table/column-names.js';
import type { Table } from '../table/table.js';
import { findTimeColumns } from '../times/time-columns.js';
import { findZoneColumn } from '../times/zones.js';
import { findDeviceColumn } from './device.js';
import { ColumnPool, named } from './pool.js';
import type { ColumnProfile } from './profile.js';
import { takeMarks, takeRawColumns } from './quality.js';

/** What each column is for. */
export interface Roles {
  readonly device?: ColumnProfile;
  readonly id?: ColumnProfile;
  readonly time: readonly ColumnProfile[];
  readonly zone?: ColumnProfile;
  /** The column of each tag, by the tag's name. */
  readonly tags: ReadonlyMap<string, ColumnProfile>;
  /** The columns with the quality of a column's values, by that column's index. */
  readonly marks: ReadonlyMap<number, readonly ColumnProfile[]>;
  /** In an export, the indices of the columns with its raw values and their reasons, likewise. */
  readonly raws?: ReadonlyMap<number, readonly [raw: number, reason: number]>;
  /** The column with the unit of a column's values, likewise. */
  readonly units: ReadonlyMap<number, ColumnProfile>;
  /** The column of each configured variable, where the file has one. */
  readonly configured: readonly (ColumnProfile | undefined)[];
  /** The columns that have no role yet, and are not ignored. */
  readonly others: readonly ColumnProfile[];
  /** The file was written by `weir export`. */
  readonly isExport: boolean;
}

/** Flags come first, then the configuration, then what a column is called or looks like. */
export function assignRoles(
  { name: file, format, layout }: Table,
  profiles: readonly ColumnProfile[],
  { options, config, notify, isOneOfSeveral }: Context,
): Roles {
  const pool = new ColumnPool(
    file,
    profiles.filter((column) => !column.isVariable),
  );
  const names = pool.free.map(({ name }) => name);
  const record = findRecordColumns(names);
  const ignored = pool.takeFlagged('--ignore', options.ignore ?? [], isOneOfSeveral);
  for (const field of ['partition', 'score', 'flag'] as const) pool.takeNamed(record?.[field]);

  const settings = config?.payload ?? {};
  const [givenDevice, givenTime] = (['device', 'time'] as const).map((label) => {
    if (options[label] !== undefined) return pool.takeFlagged(`--${label}`, [options[label]]);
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
      ? pool.take(pool.free.find((free) => tagIn(free.name, names) === name))
      : (pool.takeNamed(path, name) ?? named(givenDevice ?? [], path));
    if (column) tags.set(name, column);
  }
  const unused = pool.free.filter(({ name }) => layout?.leaveOut?.test(name));
  if (unused.length > 0)
    notify(`Left out: ${list(unused.map((column) => pool.take(column).name))}.`);
  const usualDevice = pool.free.find(({ name, cells }) => cells[0] && layout?.device?.test(name));
  const device = givenDevice
    ? givenDevice.at(0)
    : pool.takeNamed(...USUAL_KEYS.device, usualDevice?.name, findDeviceColumn(pool.free)?.name);
  for (const column of pool.free) if (column.isAdded && column.name !== 'unit') pool.take(column);
  const time = givenTime ?? findTimeColumns(pool.free).map((column) => pool.take(column));
  const zone = time.length > 0 && !record ? pool.take(findZoneColumn(pool.free)) : undefined;
  const marks = takeMarks(pool, profiles, record !== undefined, options.readsLabels);
  const raws = record && takeRawColumns(pool, profiles, marks);
  const units =
    record || format === 'json' ? new Map<number, ColumnProfile>() : takeUnits(pool, matched);

  // In JSON, `id` is the reading's own, as in a payload, unless it plainly names a few devices.
  const mayBeOwn = format === 'json' && !(settings.device && settings.device.includes('{id}'));
  const usualId = mayBeOwn ? named(pool.free, 'id') : undefined;
  const isOwn = usualId && (config || new Set(usualId.texts).size > usualId.texts.length / 2);
  const hasId = settings.id !== false && !record;
  const id = hasId
    ? pool.takeNamed(settings.id || undefined, isOwn ? usualId.name : undefined)
    : undefined;

  const configured = variables.map(({ name, path = name }, index) => {
    const own = profiles.find((column) => column.isVariable && column.name === name);
    if (!own) return matched[index] ?? pool.takeSimilar(name);
    return ignored.some((column) => column.name === path) ? undefined : own;
  });
  // An export that has marks has them for every variable, so its other columns are tags.
  for (const column of record && marks.size > 0 ? pool.free : []) {
    if (!marks.has(column.index)) tags.set(tagIn(column.name, names), pool.take(column));
  }
  const [others, isExport] = [pool.free, record !== undefined];
  return { device, id, time, zone, tags, marks, raws, units, configured, others, isExport };
}

export function describeRoles({ isExport, device, tags, marks }: Roles, notify: Notify): void {
  const flags = new Set([...marks.values()].flat().map(({ name }) => name));
  if (isExport) notify('This is an export, so its partition, score and flag are left out.');
  else if (flags.size > 0) notify(`Marks of quality: ${list([...flags])}.`);
  if (device) notify(`Device: ${device.name}.`);
  if (tags.size > 0) notify(`Tags: ${list([...tags.keys()])}.`);
}

/** `temp_unit` has the units of `temp`, and `unit` those of a table's only column of numbers. */
function takeUnits(pool: ColumnPool, matched: Roles['configured']): Map<number, ColumnProfile> {
  const numeric = [...matched, ...pool.free].filter((column) => column?.kind === 'number');
  const candidates = pool.free.filter(({ name, kind }) => kind === 'text' && /units?$/i.test(name));
  // `unit` may also name a machine, such as A or B.
  const areUnits = ({ texts }: ColumnProfile): boolean =>
    texts.every(isKnownUnit) && !texts.includes('B');
  const units = new Map<number, ColumnProfile>();
  for (const { name, index } of numeric.filter((column) => column !== undefined)) {
    const column = candidates.find((other) => {
      const about = looseName(other.name).replace(/units?$/, '');
      return about ? about === looseName(name) : numeric.length === 1 && areUnits(other);
    });
    if (column) units.set(index, pool.take(column));
  }
  return units;
}

/** Each configured tag and its path. A file has no topic, so a topic's tag is sought by its name. */
export function tagPaths(config?: Config): [name: string, path: string][] {
  if (!config) return [];
  const paths = new Map(payloadTags(config.payload));
  return tagNames(config).map((name) => [name, paths.get(name) ?? name]);
}
