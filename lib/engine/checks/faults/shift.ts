import type { Shift } from '../../../model/sensor.js';
import { BASELINE, DRIFT, SHIFT } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { outsideBand, usualBand } from '../finding.js';
import { timeIfLater } from '../hindsight.js';
import { acceptAsReal } from '../sensor/baseline.js';
import {
  headsBack,
  isCorroborated,
  followsSilence,
  jumpedOut,
  visitsTo,
} from '../sensor/corroboration.js';
import { newness } from '../sensor/experience.js';
import { causeOf, stillExplains } from '../sensor/mix-up.js';

/** The sensor's state after a value: not shifted, at a new level that is known to be real, or shifted. */
type Outcome = 'passed' | 'real' | Shift;

/** A shift must last this many readings to count as a visit to its level. */
const LEAST_VISIT = 3;

/**
 * A jump out of the sensor's usual range that nothing else explains. Its first value is a `spike`, and
 * the sensor is then `shifted` until it comes back. An open freezer door and a slipped probe give
 * the same numbers, so those values are only suspect. A marginal shift is accepted in time, and a
 * certain one is marked for as long as it lasts, as is one that a mix-up explains.
 */
export const shift: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',
  onlyEventful: true,

  inspect(observation) {
    const outcome = outcomeOf(observation);
    if (typeof outcome === 'string') return null;
    const band = usualBand(observation);
    if (isSpike(observation)) return outsideBand(observation, 'bad', 'spike', band);
    return observation.sensor.shift && isJunk(observation)
      ? outsideBand(observation, 'bad', 'implausible', band)
      : outsideBand(observation, 'suspect', 'shifted', band, causeOf(outcome));
  },

  update(observation) {
    const { sensor } = observation;
    if (!observation.established) return;
    const outcome = outcomeOf(observation);
    const { excess, gap, context } = observation;
    // A late value is from before the shift, and what happened in a gap is not known.
    const isNext =
      context.time === null || (timeIfLater(observation) !== null && gap < BASELINE.shortGap);
    const isBack = typeof outcome === 'string' && excess < SHIFT.back;
    if (sensor.shift && isBack && isNext) countVisit(observation, sensor.shift.offset);
    if (outcome === 'real') acceptAsReal(observation);
    sensor.shift = typeof outcome === 'string' ? null : outcome;
  },
};

/** Whether the value is a jump that may yet come straight back, to a level where the sensor has not stayed before. */
function isSpike(observation: Observation): boolean {
  const { sensor, change, width, excess, context } = observation;
  if (visitsTo(observation) !== null) return false;
  if (!sensor.shift) return jumpedOut(observation) && !headsBack(observation);
  // Glitches can come in pairs, so a second value far beyond the whole fleet's is a spike too.
  const hasPeers = context.peers.size >= DRIFT.leastPeers;
  if (sensor.faults === 1 && hasPeers && excess > SHIFT.wild) return true;
  // A sensor that is away from its level can still glitch.
  const away = Math.max(Math.abs(sensor.last - sensor.trusted), width);
  return Math.abs(change) > SHIFT.further * away;
}

/** Whether the values are absurdly far out and keep to no level, as random bytes do. A machine that starts keeps to one. */
function isJunk({ sensor, step, change, excess }: Observation): boolean {
  // The step before the second value is the jump itself.
  const scatter = Math.max(Math.abs(step), sensor.faults > 1 ? Math.abs(sensor.lastStep) : 0);
  return excess > SHIFT.absurd && scatter > SHIFT.sameLevel * Math.abs(change);
}

function outcomeOf(observation: Observation): Outcome {
  const { sensor, established, excess, change, gap, mixUp } = observation;
  if (!established) return 'passed';
  if (sensor.shift)
    return stillExplains(observation, sensor.shift)
      ? sensor.shift
      : continueShift(observation, sensor.shift);
  if (observation.isBack) return 'passed';

  if (mixUp && (visitsTo(observation) ?? 0) < SHIFT.visits)
    return { offset: change, progress: 0, ...mixUp };
  if (!jumpedOut(observation)) return 'passed';
  const couldBeReal = excess < SHIFT.corroborated;
  if (couldBeReal && (followsSilence(sensor, gap) || isCorroborated(observation))) return 'real';
  return hasBeenSeen(observation) ? 'real' : { offset: change, progress: 0 };
}

/** Whether a shifted sensor is back, has stayed for long enough to be accepted, or is still shifted. */
function continueShift(observation: Observation, { offset, progress }: Shift): Outcome {
  const { sensor, step, largeStep, excess, width, caution } = observation;
  // Only jumps change the offset, so what a shifted sensor measures may still change slowly.
  const jumped = Math.abs(step) > SHIFT.steps * largeStep;
  const now = jumped ? offset + step : offset;
  const undone = jumped && Math.abs(now) < SHIFT.undone * Math.min(Math.abs(offset), width);
  if (excess < SHIFT.back || undone) return 'passed';
  if (hasBeenSeen(observation)) return 'real';

  const size = Math.min(excess, Math.abs(now) / width) / caution;
  const isFrozen = step === 0 && sensor.run >= 4;
  if (size < SHIFT.certain && !isFrozen) {
    progress += 1 / (SHIFT.holdReadings * (size / SHIFT.excess) ** SHIFT.holdPower);
  }
  // A flood or a filling room gets there by several large steps. On a sensor's first day, that is to be expected.
  const isNew = newness(sensor) > 0;
  const least = Math.max(sensor.largeStep, isNew ? 0 : SHIFT.glideShare * Math.abs(now));
  const glides =
    step * sensor.lastStep > 0 && Math.min(Math.abs(step), Math.abs(sensor.lastStep)) > least;
  if (glides && excess < SHIFT.corroborated) progress += isNew ? 1 : SHIFT.glide;
  return progress >= 1 ? 'passed' : { offset: now, progress };
}

/** Whether the sensor has been at this level before, or most of its peers have moved as far. */
function hasBeenSeen(observation: Observation): boolean {
  const { sensor, value, change, subject, context } = observation;
  if ((visitsTo(observation) ?? 0) >= SHIFT.visits) return true;
  const tolerance = SHIFT.sameLevel * Math.abs(change);
  const span = Math.max(value - sensor.low, sensor.high - value);
  return context.peers.haveMoved(subject.key, span - tolerance);
}

/**
 * Counts a shift that has ended as a visit to its level, which makes that level acceptable in time. It is
 * no visit if the sensor was frozen there, except at zero, or kept to no level. A noisy sensor may be a
 * machine at full power or a fouled probe, so its level is remembered, and the visit is not counted.
 */
function countVisit({ sensor }: Observation, offset: number): void {
  const { visited, last, lastStep, noisy } = sensor;
  const tolerance = SHIFT.sameLevel * Math.abs(offset);
  const wasFrozen = sensor.run >= LEAST_VISIT && last !== 0;
  if (sensor.faults < LEAST_VISIT || wasFrozen || (noisy && Math.abs(lastStep) > tolerance)) return;
  const before = visited && Math.abs(last - visited.level) < tolerance ? visited.times : 0;
  sensor.visited = { level: last, times: noisy ? before : before + 1 };
}
