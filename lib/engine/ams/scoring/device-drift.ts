import type { DeviceHistory, LevelAverages } from '../../../model/history.js';
import { DEVICE_DRIFT } from '../../parameters/learning.js';
import type { SampledDevice } from '../model/snapshot.js';

/** The averages are stored as whole numbers, of which this many make one spread of the level score. */
const UNIT = 1000;

export interface DeviceDrift {
  /** Whether the device's recent readings are clearly more unusual than its readings used to be. */
  readonly drifting: boolean;
  /** The device's averages with this reading in them. */
  readonly averages: LevelAverages;
}

/**
 * Whether a device has been leaving the fleet. It is compared with its own past, since it may
 * always have sat apart from the others.
 *
 * @param level The calibrated level score of its newest reading.
 */
export function deviceDrift(before: LevelAverages, level: number): DeviceDrift {
  const { recentReadings, usualReadings, threshold, clip } = DEVICE_DRIFT;
  const usual = before[2];
  const readings = Math.min(before[0] + 1, usualReadings);
  const now = UNIT * Math.min(level, usual / UNIT + clip);
  const recent = before[1] + Math.round((now - before[1]) / Math.min(readings, recentReadings));
  const drifting = recent - usual > threshold * UNIT && readings > 1;
  // The usual average stands still during a drift, or it would catch up with it.
  const averages: LevelAverages =
    drifting && readings > recentReadings
      ? [before[0], recent, usual]
      : [readings, recent, usual + Math.round((now - usual) / readings)];
  return { drifting, averages };
}

/**
 * Whether a device has been far from the fleet since its first readings, as a freezer among offices
 * is. A device that starts with the fleet and then moves away does not count. Null until it is known.
 */
export function sitsApart({
  apart = null,
  levels: { 0: readings, 1: recent, 2: usual },
}: DeviceHistory): boolean | null {
  if (apart !== null) return apart && recent > DEVICE_DRIFT.rejoined * UNIT;
  return readings < DEVICE_DRIFT.recentReadings ? null : usual > DEVICE_DRIFT.apart * UNIT;
}

/** Whether so few devices have drifted lately that the cause lies in them, and not in what they measure. */
export function fewDevicesDrift(devices: readonly SampledDevice[]): boolean {
  const { rememberedExchanges, loneShare } = DEVICE_DRIFT;
  const drifting = devices.filter(
    ({ lastHeard, lastDrifted }) =>
      lastDrifted !== null && lastHeard - lastDrifted < rememberedExchanges,
  );
  return devices.length >= 3 && drifting.length <= Math.max(1, loneShare * devices.length);
}
