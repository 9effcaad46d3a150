import type { Sensor } from '../../../model/sensor.js';
import { DAY } from '../../../time.js';
import { BACKLOG, BASELINE, SHIFT } from '../../parameters/checks.js';
import type { SuddenChange, Observation } from '../check.js';
import { spreadOver } from './observe.js';

/**
 * Whether a value jumped out of its sensor's usual range, by a step unlike its usual ones. The usual range
 * lags behind a real event, so the jump itself must account for part of the excess.
 */
export function jumpedOut(observation: Observation): boolean {
  const { sensor, change, gap, largeStep: widened, excess, width, caution } = observation;
  // A gap allows a larger step, unless the level is certainly new: a backlog may yet fill the gap and show
  // a jump.
  const isExcused = excess < SHIFT.certain * caution || followsSilence(sensor, gap);
  const largeStep = isExcused ? widened : widened / spreadOver(gap);
  const size = Math.abs(change);
  const least = (size > SHIFT.sheerSteps * largeStep ? SHIFT.sheerExcess : SHIFT.excess) * caution;
  return excess > least && size > Math.max(SHIFT.steps * largeStep, least * width * SHIFT.ownShare);
}

/** Whether a gap of so many intervals is a real silence, after which the sensor's last value says nothing about the next. */
export function followsSilence({ interval }: Sensor, gap: number): boolean {
  return gap > BASELINE.longGap && gap * interval > BACKLOG.days * DAY;
}

/** Whether a sensor that was outside its usual range has moved towards it, as it does when a real event fades. */
export function headsBack({ sensor: { trusted, low, high }, value }: Observation): boolean {
  return trusted > high
    ? value < trusted && value >= low
    : trusted < low && value > trusted && value <= high;
}

/** Whether the step is within the range of a sensor that is often near zero. Daylight under clouds crosses all of its range at once. */
export function flickers({ sensor, value }: Observation): boolean {
  const { darkShare, overshoot, limitMargin } = BASELINE;
  if (sensor.dark < darkShare) return false;
  const { high, last } = sensor;
  return (
    Math.min(value, last) >= -limitMargin * high && Math.max(value, last) <= high * (1 + overshoot)
  );
}

/** How often the sensor has been at this value's level and come back. Null if it has not been there. */
export function visitsTo({ sensor: { visited }, value, change }: Observation): number | null {
  const tolerance = SHIFT.sameLevel * Math.abs(change);
  return visited && Math.abs(value - visited.level) < tolerance ? visited.times : null;
}

/** Null unless a healthy sensor has just jumped out of its usual range, or left the value that it rests at. */
export function suddenChangeOf(observation: Observation): SuddenChange | null {
  const { sensor, step, excess, subject } = observation;
  const leftRest = sensor.resting > 0.5 && sensor.atLimit && sensor.run > 2 && step !== 0;
  if (!leftRest && !jumpedOut(observation)) return null;
  const isHealthy =
    sensor.faults === 0 && sensor.readings > 1 && subject.variable.type === 'numeric';
  return isHealthy && excess < SHIFT.corroborated ? { subject, leftRest } : null;
}

/**
 * Whether other variables of the device changed suddenly in the same reading, as a pump's pressure and
 * current do when it starts. A fault usually hits one sensor, and an event several.
 */
export function isCorroborated(observation: Observation): boolean {
  const { suddenChanges, observations } = observation.context;
  const others = suddenChanges.filter((other) => other.subject !== observation.subject);
  if (others.length === 0) return false;
  // Two of many sensors can fail together, as when probes are swapped, so it takes a share of them.
  const share = (others.length + 1) / observations.filter(Boolean).length;
  return share > SHIFT.corroboratedShare || others.some(({ leftRest }) => leftRest);
}
