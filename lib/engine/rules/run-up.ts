/**
 * A machine that is switched on takes a while to get from its idle values to its working ones. The learned
 * checks skip the values in between, for as long as each is nearer to the working range than the last.
 */
import type { DeviceHistory } from '../../model/history.js';
import { sensorOf, type Sensor } from '../../model/sensor.js';
import type { Slot } from './slot.js';

/** A sensor that has never been judged has no working values to compare with, and gets this many. */
const FIRST_RUN_UP = 3;

export function isRunningUp(slot: Slot, history: DeviceHistory | null): boolean {
  if (!history || !slot.isSent) return false;
  const sensor = sensorOf(history.sensors, slot.index, slot.key);
  if (sensor) return distanceOf(sensor, slot) > 0 && distanceOf(sensor, slot) < sensor.runUp;
  const { times = 0, idleAt = null } = history.recalled?.find(({ key }) => key === slot.key) ?? {};
  return idleAt !== null && times - idleAt < FIRST_RUN_UP;
}

export function recordRunUp(slot: Slot, history: DeviceHistory): void {
  const sensor = sensorOf(history.sensors, slot.index, slot.key);
  if (!sensor || !slot.isSent || Number.isNaN(slot.operand)) return;
  const distance = distanceOf(sensor, slot);
  // The first value after the switch can be a little further out than the last one before it.
  if (slot.isIdle) sensor.runUp = distance + sensor.high - sensor.low;
  else sensor.runUp = isRunningUp(slot, history) ? distance : 0;
}

/** How far the value is outside those that the sensor has while it works. */
function distanceOf({ low, high }: Sensor, { operand }: Slot): number {
  return Math.max(low - operand, operand - high, 0);
}
