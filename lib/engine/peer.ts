import { paceOf, type DeviceHistory } from '../model/history.js';
import type { Sensor } from '../model/sensor.js';
import { isEstablished } from './checks/sensor/experience.js';
import { DRIFT } from './parameters/checks.js';

/** What the model knows of one of a group's sampled devices, for the others to be compared with. */
export interface Peer {
  /** A hash of the device's name. A sample keeps the lowest, so every gate picks the same devices. */
  readonly key: number;
  /** The group's name, or empty for the devices that are in none. */
  readonly group: string;
  /** The time of its last reading, and its usual time between readings, or 0 if that is unknown. */
  readonly time: number | null;
  readonly interval: number;
  /** The exchange in which it last reported. */
  readonly lastHeard: number;
  readonly sensors: readonly PeerSensor[];
}

/** The part of a `Sensor` that its peers need. */
export interface PeerSensor {
  readonly key: number;
  readonly established: boolean;
  readonly low: number;
  readonly high: number;
  readonly resolution: number;
  readonly longestRun: number;
  /** Whether it has shifted, and is neither frozen nor noisy at its new level. */
  readonly shifted: boolean;
  /** Its smoothed level less its usual offset, and its mean deviation from that. Null where unknown. */
  readonly level: number | null;
  readonly deviation: number | null;
}

/** What a device's history tells its peers. */
export function peerOf({ key, group }: Pick<Peer, 'key' | 'group'>, history: DeviceHistory): Peer {
  const sensors = (history.sensors ?? [])
    .filter((sensor): sensor is Sensor => sensor !== null && sensor.readings > 0)
    .map(peerSensorOf);
  return { key, group, time: history.time, interval: paceOf(history), lastHeard: 0, sensors };
}

function peerSensorOf(sensor: Sensor): PeerSensor {
  const { key, low, high, resolution, longestRun, shift, drift } = sensor;
  const isFollowed = drift !== null && sensor.faults === 0;
  return {
    key,
    established: isEstablished(sensor),
    low,
    high,
    resolution,
    longestRun,
    shifted: shift !== null && sensor.run < sensor.faults && !sensor.noisy,
    level: isFollowed ? drift.level - drift.offset : null,
    deviation: isFollowed && drift.hours > DRIFT.settlingHours ? drift.deviation : null,
  };
}
