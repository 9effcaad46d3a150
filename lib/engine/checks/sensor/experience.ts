/** How much is known of a sensor. */
import type { Sensor } from '../../../model/sensor.js';
import { DAY } from '../../../time.js';
import { BASELINE } from '../../parameters/checks.js';

/** Whether it has sent enough values, and different ones, to show how it moves. It may mostly rest. */
export function hasMoved({ readings, resolution }: Sensor): boolean {
  return readings >= BASELINE.leastReadings && resolution > 0;
}

/** Whether its own past is enough to judge by. It is not for one that is new, or mostly rests. */
export function isEstablished(sensor: Sensor): boolean {
  return hasMoved(sensor) && sensor.resting <= BASELINE.restingShare;
}

/** From 1 for a new sensor to 0 for one that has run for a day. Many variables take a day to show their range. */
export function newness({ readings, interval }: Sensor): number {
  const age = readings * interval;
  return age > 0 && age < DAY ? 1 - (age / DAY) ** 2 : 0;
}
