/** What a value shows about its sensor's earlier ones. Revisions name their values by time, so they need times that advance. */
import type { Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Sensor } from '../../model/sensor.js';
import type { Revision } from '../../model/revision.js';
import type { Observation, SensorRevision } from './check.js';

export const NO_REVISIONS: readonly never[] = [];

/** The reasons that a revision may replace once a check is certain. Null stands for a value with no finding. */
export const WEAKER_REASONS = [null, 'outlier', 'drifting', 'shifted', 'noisy', 'device-fault'];

/** The value's time, if it is later than that of its sensor's last one. */
export function timeIfLater({ sensor, context: { time } }: Observation): number | null {
  return time !== null && sensor.time !== null && time > sensor.time ? time : null;
}

/** Revises the sensor's values from the time `first` up to the one before this, unless their times do not advance. */
export function revisionSince(
  observation: Observation,
  first: number | null,
  replaces: Revision['replaces'],
  revised: Pick<Finding, 'quality' | 'reason' | 'detail'> | null,
): readonly SensorRevision[] {
  const { time: last } = observation.sensor;
  if (first === null || last === null || first > last || timeIfLater(observation) === null)
    return NO_REVISIONS;
  const finding = revised && {
    quality: revised.quality,
    reason: revised.reason,
    expected: null,
    detail: revised.detail,
  };
  return [{ variable: observation.subject.variable.name, first, last, replaces, finding }];
}

/** Whether a later reading can still revise the value that a device's variable had at `time`. */
export function mayBeRevised(history: DeviceHistory, index: number, time: number): boolean {
  return (
    isOpenToRevision(history.sensors?.[index], time) ||
    isOpenToRevision(history.backlog?.history.sensors?.[index], time)
  );
}

function isOpenToRevision(sensor: Sensor | null | undefined, time: number): boolean {
  if (!sensor) return false;
  const since = Math.min(sensor.leap?.since ?? Infinity, sensor.repeatsSince ?? Infinity);
  return time >= since && time <= (sensor.time ?? -Infinity);
}
