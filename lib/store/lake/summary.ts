/** What can be known of some rows without reading them: of a file, a row group or a staged batch. */
import * as z from 'zod';
import * as is from '../../model/fields.js';
import { unitIn } from '../../model/units/recorded.js';
import type { Value } from '../../model/values.js';
import { shortHash } from '../../hash.js';
import { expiryOf, isQuarantined, type Resolved } from '../../model/resolve.js';

/** More devices than this are not listed. */
const LISTED_DEVICES = 200;

/** The least and the greatest. */
export type Range<T = number> = readonly [T, T];

export const rangeSchema: z.ZodType<Range> = z.tuple([is.number, is.number]);

/** A variable's values of one type and unit. */
const kind = z.tuple([is.text, z.enum(['number', 'boolean', 'text']), is.textOrNull]).readonly();

/** A short hash of each device, from which no name can be told. Null if they are too many. */
const deviceList = is.list(is.text).nullable();

export const extentSchema = z.object({
  rows: is.number,
  times: rangeSchema,
  received: rangeSchema,
  devices: deviceList,
  /** The devices that have anything in the quarantine. */
  quarantined: deviceList,
});

export const summarySchema = extentSchema.extend({
  partition: is.text,
  /** The sequence of the last annotation that was known when the rows were resolved. */
  editsThrough: is.number,
  /** When the first row expires. Null if none does. */
  expiresAt: is.numberOrNull,
  kinds: is.list(kind),
  tags: is.list(is.text),
});

export type Kind = is.Of<typeof kind>;
export type ValueType = Kind[1];
export type Extent = is.Of<typeof extentSchema>;
export type Summary = is.Of<typeof summarySchema>;
type DeviceList = Extent['devices'];

/** @param rows At least one. */
export function extentOf(rows: readonly Resolved[]): Extent {
  return {
    rows: rows.length,
    times: rangeOf(rows.map(({ row }) => row.time)) as Range,
    received: rangeOf(rows.map(({ row }) => row.receivedAt)) as Range,
    devices: listDevices(rows),
    quarantined: listDevices(rows.filter(isQuarantined)),
  };
}

/** @param rows At least one, and all of one partition. */
export function summaryOf(rows: readonly Resolved[], editsThrough: number): Summary {
  const expiresAt = rows.reduce((first, row) => Math.min(first, expiryOf(row)), Infinity);
  const tagSets = new Set(rows.map(({ row }) => row.tags));
  return {
    ...extentOf(rows),
    partition: rows[0].row.partition,
    editsThrough,
    expiresAt: expiresAt < Infinity ? expiresAt : null,
    kinds: kindsIn(rows),
    tags: [...new Set([...tagSets].flatMap((tags) => Object.keys(tags ?? {})))],
  };
}

export function mayHaveDevice(devices: DeviceList, device: string | null): boolean {
  return devices?.includes(hashOf(device)) ?? true;
}

export function typeOf(value: NonNullable<Value>): ValueType {
  if (typeof value === 'string') return 'text';
  return typeof value === 'number' ? 'number' : 'boolean';
}

/** Null if there is no number among the cells. */
export function rangeOf(cells: readonly unknown[]): Range | null {
  let [least, greatest] = [Infinity, -Infinity];
  for (const cell of cells) {
    if (typeof cell !== 'number') continue;
    if (cell < least) least = cell;
    if (cell > greatest) greatest = cell;
  }
  return least <= greatest ? [least, greatest] : null;
}

function listDevices(rows: readonly Resolved[]): DeviceList {
  const devices = new Set(rows.map(({ row }) => row.device));
  return devices.size > LISTED_DEVICES ? null : [...new Set([...devices].map(hashOf))];
}

function hashOf(device: string | null): string {
  return shortHash(device ?? '', 3);
}

function kindsIn(rows: readonly Resolved[]): Kind[] {
  const byVariable = new Map<string, Kind[]>();
  for (const resolved of rows) {
    for (const variable in resolved.raw) {
      const value = resolved.raw[variable];
      if (value === null) continue;
      const type = typeOf(value);
      const unit = (type === 'number' && unitIn(resolved, variable)) || null;
      const known = byVariable.get(variable) ?? [];
      if (known.some((kind) => kind[1] === type && kind[2] === unit)) continue;
      byVariable.set(variable, [...known, [variable, type, unit]]);
    }
  }
  return [...byVariable.values()].flat();
}
