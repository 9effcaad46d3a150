/**
 * The `Monitoring` in a ledger's head. A last value that its sensor's history holds already takes
 * one byte, which keeps a healthy device's head within a write unit.
 */
import * as z from 'zod';
import type { DeviceHistory } from '../../domain/history.js';
import { QUALITIES, type LastValue, type TimedValue } from '../../domain/last-values.js';
import type { Monitoring } from '../../domain/monitoring.js';
import type { Sensor } from '../../domain/sensor.js';
import { list, number, numberOrNull, value } from '../fields.js';
import { decodeHealth, encodeHealth } from '../model/health.js';
import { incidentChange } from '../v1/health.js';
import { lookUp } from './marks.js';

/** The value, its time less the ledger's `lastSeen`, and the index of its quality. */
const timedValue = z.tuple([value, number, number]);

/** A number is the quality of its sensor's last value, which passed. `true`: what was sent passed. */
const lastValue = z.union([
  number,
  z.tuple([number, timedValue, z.union([timedValue, z.boolean()])]),
  z.null(),
]);

export const monitoring = z.tuple([
  z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored)), // Health.
  z.array(lastValue),
  list(incidentChange),
  z.boolean(), // Listed.
  z.tuple([number, number]).nullable(), // Watch.
  numberOrNull, // Retired at.
]);

type Stored = z.infer<typeof monitoring>;

interface Context {
  readonly history: DeviceHistory | null;
  readonly lastSeen: number;
}

export function toMonitoringTuple(own: Monitoring, { history, lastSeen }: Context): Stored {
  const { watch } = own;
  // A stored history has no gaps for variables without a sensor, so these are the places on reading.
  const sensors = history?.sensors?.filter((sensor) => sensor !== null);
  return [
    encodeHealth(own.health),
    own.values.map((last, i) => last && writeLast(last, sensors?.[i], lastSeen)),
    own.unreported,
    own.listed,
    watch && [watch.since, watch.seconds],
    own.retiredAt,
  ];
}

/** The device's name is the ledger's key, so whoever read the item puts that into the health. */
export function fromMonitoringTuple(stored: Stored, { history, lastSeen }: Context): Monitoring {
  const [health, values, unreported, listed, watch, retiredAt] = stored;
  return {
    health: decodeHealth(health, ''),
    values: values.map((last, i) => readLast(last, history?.sensors?.[i], lastSeen)),
    unreported,
    listed,
    watch: watch && { since: watch[0], seconds: watch[1] },
    retiredAt,
  };
}

function writeLast(
  { key, sent, passed }: LastValue,
  sensor: Sensor | null | undefined,
  lastSeen: number,
): z.infer<typeof lastValue> {
  const tuple = ({ value, time, quality }: TimedValue): z.infer<typeof timedValue> => [
    value,
    time - lastSeen,
    QUALITIES.indexOf(quality),
  ];
  if (passed !== sent) return [key, tuple(sent), passed ? tuple(passed) : false];
  const isKnown = sensor?.key === key && sensor.last === sent.value && sensor.time === sent.time;
  return isKnown ? QUALITIES.indexOf(sent.quality) : [key, tuple(sent), true];
}

function readLast(
  stored: z.infer<typeof lastValue>,
  sensor: Sensor | null | undefined,
  lastSeen: number,
): LastValue | null {
  if (stored === null) return null;
  if (typeof stored === 'number') {
    if (!sensor || sensor.time === null) throw new RangeError('A last value has no sensor.');
    const sent = { value: sensor.last, time: sensor.time, quality: lookUp(QUALITIES, stored) };
    return { key: sensor.key, sent, passed: sent };
  }
  const timed = ([value, offset, quality]: z.infer<typeof timedValue>): TimedValue => ({
    value,
    time: lastSeen + offset,
    quality: lookUp(QUALITIES, quality),
  });
  const [key, first, second] = stored;
  const sent = timed(first);
  return { key, sent, passed: Array.isArray(second) ? timed(second) : second ? sent : null };
}
