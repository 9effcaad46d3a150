import { isBad, type Finding } from '../../../model/finding.js';
import { quantity } from '../../../model/wording.js';
import { DAY } from '../../../time.js';
import { BASELINE, STUCK } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { findingOn } from '../finding.js';
import { WEAKER_REASONS, timeIfLater, NO_REVISIONS, revisionSince } from '../hindsight.js';
import { hasMoved, newness } from '../sensor/experience.js';

/**
 * One value, repeated many times longer than the sensor has ever genuinely done. The run is then
 * marked from its first repeat. A sensor may rest for weeks at an end of its range, as rain does at 0
 * and humidity at 100, and a coarse one may stand still through calm days.
 */
export const stuck: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric' || type === 'angle',
  onlyEventful: true,

  inspect(observation) {
    const { sensor, value, step, context } = observation;
    if (value === sensor.stuckAt && step !== 0)
      return findingOn(observation, qualityOf(observation), 'stuck', 'again, where it was stuck');
    if (step !== 0) return null;
    if (frozeAtJump(observation)) return repeated(observation, 'bad');
    if (value === sensor.stuckAt) return repeated(observation, qualityOf(observation));
    if (sensor.run < longestAllowed(observation)) return null;
    const isStuck = hasMoved(sensor)
      ? shouldMove(observation) || outlastsCalm(observation)
      : context.observations.every((other) => !other || wasAlwaysStuck(other));
    return isStuck ? repeated(observation, qualityOf(observation)) : null;
  },

  revise(observation, finding) {
    const { sensor, step, value, subject } = observation;
    if (finding?.reason !== 'stuck' || step !== 0) return NO_REVISIONS;
    const detail = `${subject.variable.name} was stuck at ${quantity(subject.variable, value)}`;
    const whole = revisionSince(observation, sensor.repeatsSince, WEAKER_REASONS, {
      ...finding,
      detail,
    });
    // The first repeats of a sensor that often repeats may have been genuine, so they are only suspect.
    const genuine = Math.floor((sensor.longestRun - 1) / 2);
    return whole.flatMap((all) => {
      const split = Math.round(all.first + (genuine - 0.5) * sensor.interval);
      if (!all.finding || !isBad(finding) || split < all.first || split >= all.last) return all;
      return [
        { ...all, last: split, finding: { ...all.finding, quality: 'suspect' as const } },
        { ...all, first: split + 1 },
      ];
    });
  },

  update(observation, finding) {
    const { sensor, value, step, largeStep } = observation;
    const isStuck = finding?.reason === 'stuck';
    const wasStuck = sensor.faults > 0 || sensor.stuckAt === sensor.last;
    // A few repeats can be chance, and must not be held against this value whenever it comes again.
    if (isStuck && sensor.run >= STUCK.leastReadings) sensor.stuckAt = value;
    sensor.repeatsSince =
      step !== 0 || (finding && (isStuck || isBad(finding))) ? null : runStart(observation);
    if (step === 0) return;
    // A sensor that was stuck at one of its usual values may soon read that value again, and be right.
    const isFree = sensor.faults === 0 || (sensor.last > sensor.low && sensor.last < sensor.high);
    if (isFree && !finding && Math.abs(step) <= largeStep) sensor.stuckAt = null;
    // A run that ends in the smallest of steps was genuine, even if it was withheld. For a fine sensor that is chance.
    const isFine = sensor.largeStep > STUCK.levels * sensor.resolution;
    const wasGenuine = !wasStuck || (!isFine && Math.abs(step) <= 1.5 * sensor.resolution);
    if (wasGenuine && !sensor.atLimit) sensor.longestRun = Math.max(sensor.longestRun, sensor.run);
    sensor.atLimit = isAtLimit(observation);
  },
};

function repeated(observation: Observation, quality: Finding['quality']): Finding {
  const words = `came ${observation.sensor.run + 1} times in a row`;
  return findingOn(observation, quality, 'stuck', words);
}

function longestAllowed({ sensor }: Observation): number {
  return Math.max(STUCK.leastReadings, STUCK.runs * sensor.longestRun);
}

/**
 * The time from which the run would be marked if it proved stuck. A backlog may yet fill a gap, so a run
 * starts again after one.
 */
function runStart(observation: Observation): number | null {
  const { sensor, gap, context } = observation;
  if (sensor.run > STUCK.hindsight || context.time === null) return null;
  if (sensor.repeatsSince !== null && gap <= BASELINE.longGap)
    return context.time < (sensor.time ?? 0) ? null : sensor.repeatsSince;
  const mayProveStuck =
    longestAllowed(observation) <= STUCK.hindsight && hasMoved(sensor) && shouldMove(observation);
  return mayProveStuck ? timeIfLater(observation) : null;
}

/** Whether nothing real explains a long run at this value. */
function shouldMove(observation: Observation): boolean {
  const { sensor, value, jitters, established } = observation;
  if (jitters || (!sensor.atLimit && !isCoarse(observation))) return true;
  if (!established || value === 0) return false;
  // A sensor saturates at a figure such as 100, 99.9 or 4095.
  return frozeWithOthers(observation) || (!isCoarse(observation) && !hasDigits(value, 4));
}

/** Whether it moves one notch at a time among a few levels, so that a calm spell holds it still. */
function isCoarse({ sensor, established }: Observation): boolean {
  const { low, high, resolution, largeStep } = sensor;
  const hasFewLevels = high - low <= STUCK.levels * resolution;
  const movesByNotches = largeStep < 1.5 * resolution;
  // For one that mostly rests, either will do: it is a set point, or a gauge that slowly empties.
  return established ? hasFewLevels && movesByNotches : hasFewLevels || movesByNotches;
}

function outlastsCalm({ sensor, established }: Observation): boolean {
  const calm = STUCK.calmDays * DAY;
  return established && !sensor.atLimit && sensor.run * sensor.interval > calm;
}

/** Whether another sensor of the device is stuck, and stopped when this one did, as when a logger repeats its last reading. */
function frozeWithOthers({ sensor, context }: Observation): boolean {
  return context.observations.some(
    (other) =>
      other?.step === 0 &&
      other.sensor !== sensor &&
      other.sensor.stuckAt === other.value &&
      Math.abs(other.sensor.run - sensor.run) <= sensor.longestRun,
  );
}

/** A very long calm can hold a coarse sensor still, and a machine can be held at a round figure, so those are only suspect. */
function qualityOf(observation: Observation): Finding['quality'] {
  const { sensor, value, established } = observation;
  if (sensor.faults > 0 || !hasMoved(sensor)) return 'bad';
  const mayBeReal = established ? !shouldMove(observation) : hasDigits(value, 2);
  return mayBeReal ? 'suspect' : 'bad';
}

/** Whether the value has so many significant digits at most. */
function hasDigits(value: number, digits: number): boolean {
  const scaled = value * 10 ** (digits - 1 - Math.floor(Math.log10(Math.abs(value))));
  // The margin lets 99.9 count as such after it has been a 32-bit float.
  return value === 0 || Math.abs(scaled - Math.round(scaled)) < 0.001;
}

/**
 * Whether the sensor jumped far and has not moved since, as one that sends an error code does. What
 * really changes that fast does not then stand still to the last digit.
 */
function frozeAtJump({ sensor, step, established }: Observation): boolean {
  if (step !== 0 || !established || !sensor.shift || sensor.run < sensor.faults) return false;
  return Math.abs(sensor.shift.offset) > STUCK.jump * sensor.resolution;
}

/** A sensor that has never moved has no past to go by, so it is compared with peers that do move. */
function wasAlwaysStuck({ sensor, step, value, subject, context }: Observation): boolean {
  if (sensor.resolution > 0 || step !== 0 || value === 0) return false;
  const longest = context.peers.longestRun(subject.key);
  return sensor.run * sensor.interval > STUCK.runs * longest;
}

/**
 * Whether the sensor may rest at this value. It may at an end of its usual range, if it came by a small
 * step as a saturating sensor does, or is new, or is known to rest. It may at zero, unless that is out of
 * range.
 */
function isAtLimit(observation: Observation): boolean {
  const { sensor, value, step, excess, width, established, subject } = observation;
  if (subject.variable.type === 'angle') return value === 0;
  const { limitMargin, limitStep, restingShare } = BASELINE;
  if (value === 0 && excess <= limitMargin) return true;
  if (excess < -limitMargin) return false;
  if (!established || Math.abs(step) <= Math.max(limitStep * width, 2 * sensor.resolution))
    return true;
  return excess <= limitMargin && (sensor.resting > restingShare / 3 || newness(sensor) > 0);
}
