/**
 * Formats 1 and 2 kept each device in an item of the ledger table. A shard takes it over when it first
 * hears the device, so no check starts afresh while `weir migrate` is still to run.
 */
import { inflateRawSync } from 'node:zlib';
import { decode, decodeMulti } from '@msgpack/msgpack';
import type { DataItem } from '../../aws/items.js';
import type { Table } from '../../aws/table.js';
import { newHistory, type DeviceHistory } from '../../model/history.js';
import { QUALITIES, type LastValue, type TimedValue } from '../../model/last-values.js';
import type { IncidentChange } from '../../model/notice.js';
import type { Sensor } from '../../model/sensor.js';
import { newDevice, type Device } from '../../engine/device.js';
import type { DeviceCounts } from '../../model/device-counts.js';
import type { Inheritance } from '../shards/devices.js';
import type { Inherited } from '../shards/shard-fleet.js';
import { decodeHealth } from './earlier-health.js';
import { decodeHistory } from './earlier-history.js';

/** A device's partition key is its name as JSON, and this is its sort key. */
export const HEAD = 'head';

type HeadV1 = [
  verdicts: unknown,
  [Partial<DeviceCounts> & { history?: Partial<DeviceHistory> | null }],
];

/** In the order in which format 2 stored them. The last can be absent. */
const COUNTS = [
  'accepted',
  'rejected',
  'invalid',
  'withheld',
  'run',
  'lastReason',
  'lastSeen',
  'flagged',
];

/** Its time is counted from when the device was last seen. */
type StoredValue = [TimedValue['value'], time: number, quality: number];
/** A number is the quality of its sensor's last value, which passed. `true`: what was sent passed. */
type StoredLast = number | [key: number, sent: StoredValue, passed: StoredValue | boolean] | null;
type Monitoring = [
  health: Uint8Array,
  StoredLast[],
  unreported: IncidentChange[],
  listed: unknown,
  watch: unknown,
  retiredAt: number | null,
];
type HeadV2 = [
  counts: unknown[],
  pages: unknown,
  verdicts: unknown,
  (Monitoring | null)?,
  erasedAt?: number | null,
];

export function inheritance(ledger: Table): Inheritance {
  return async (names) => {
    const items = await ledger.getMany<DataItem>(
      names.map((name) => ({ pk: JSON.stringify(name), sk: HEAD })),
    );
    return new Map(
      items.map((item) => {
        const name = JSON.parse(item.pk) as string;
        return [name, inheritedFrom(name, item)];
      }),
    );
  };
}

/** A device whose item is damaged starts afresh, so that it does not stop its shard. */
function inheritedFrom(name: string, { v, data }: DataItem): Inherited {
  try {
    const { device, unreported } = v === 1 ? fromHeadV1(name, data) : fromHeadV2(name, data);
    return {
      device: { ...device, newest: Math.max(device.history.time ?? 0, device.lastSeen) },
      unreported,
    };
  } catch {
    return { device: newDevice(name), unreported: [] };
  }
}

function fromHeadV1(name: string, data: Uint8Array): Inherited {
  const [, [{ history, ...counts }]] = decode(inflateRawSync(data)) as HeadV1;
  return {
    device: { ...newDevice(name), ...counts, history: { ...newHistory(), ...history } },
    unreported: [],
  };
}

/** Version 3 only adds a second value after that of version 2. */
function fromHeadV2(name: string, data: Uint8Array): Inherited {
  const [[packed, rest]] = decodeMulti(data) as Iterable<[Uint8Array | null, Uint8Array]>;
  const [counts, , , monitoring, erasedAt = null] = decode(inflateRawSync(rest)) as HeadV2;
  const history = packed ? decodeHistory(packed) : newHistory();
  const named = Object.fromEntries(counts.map((count, i) => [COUNTS[i], count]));
  const device: Device = { ...newDevice(name), ...named, history, erasedAt };
  if (!monitoring) return { device, unreported: [] };
  const [health, lasts, unreported, , , retiredAt] = monitoring;
  const values = lasts.map((last, i) => lastValueIn(last, history.sensors?.[i], device.lastSeen));
  return {
    device: { ...device, health: decodeHealth(health, name), values, retiredAt },
    unreported,
  };
}

function lastValueIn(
  stored: StoredLast,
  sensor: Sensor | null | undefined,
  lastSeen: number,
): LastValue | null {
  if (stored === null) return null;
  if (typeof stored === 'number') {
    if (!sensor || sensor.time === null) return null;
    const sent = { value: sensor.last, time: sensor.time, quality: QUALITIES[stored] };
    return { key: sensor.key, sent, passed: sent };
  }
  const timed = ([value, offset, quality]: StoredValue): TimedValue => ({
    value,
    time: lastSeen + offset,
    quality: QUALITIES[quality],
  });
  const [key, first, second] = stored;
  const sent = timed(first);
  return { key, sent, passed: Array.isArray(second) ? timed(second) : second ? sent : null };
}
