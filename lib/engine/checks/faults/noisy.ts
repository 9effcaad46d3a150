import { BASELINE, NOISY } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { findingOn, nearTrusted, outsideBand } from '../finding.js';
import { restart } from '../sensor/baseline.js';
import { flickers } from '../sensor/corroboration.js';

const CAUSE = 'the sensor is much noisier than usual';
const CAUSE_IF_NEW = 'from a sensor that is far noisier than the fleet';

/**
 * Values that go up and down far more than they did, as from a loose wire or a fouled probe. A real event
 * moves fast too, but mostly in one direction, so only steps that reverse are counted. A real process can
 * be noisy as well, so the values are only suspect. A new sensor whose every step spans the fleet's whole
 * range many times is sending junk, and its values are `implausible`.
 */
export const noisy: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',

  inspect(observation) {
    const limit = limitOf(observation);
    if (!isNoisy(observation, limit)) return null;
    const { sensor, change, established } = observation;
    if (!established) return findingOn(observation, 'bad', 'implausible', CAUSE_IF_NEW);
    const near = NOISY.near * Math.max(sensor.largeStep, sensor.resolution);
    if (Math.abs(change) <= near) return null;
    return outsideBand(observation, 'suspect', 'noisy', nearTrusted(observation, near), CAUSE);
  },

  update(observation) {
    const { sensor, step, established } = observation;
    const limit = limitOf(observation);
    const roughness = roughnessWith(observation, limit);
    const wasNoisy = sensor.noisy;
    sensor.noisy = isNoisy(observation, limit);
    sensor.roughness = roughness;
    // What a new sensor sent before it was found to be noisy is no baseline.
    if (wasNoisy && !sensor.noisy && !established) restart(observation);
    // Noise that has died down to half the limit, and stays there, is accepted in time.
    if (sensor.noisy && roughness < limit / 2 && Math.abs(step) > sensor.largeStep) {
      sensor.largeStep *= 1 + BASELINE.stepRate;
    }
  },
};

/** The roughness at which the sensor is noisy. */
function limitOf({ sensor, width, caution, established, subject }: Observation): number {
  if (established) {
    const limit = Math.max(
      NOISY.steps * sensor.largeStep,
      NOISY.widths * width,
      2 * sensor.resolution,
    );
    return limit * Math.sqrt(caution);
  }
  // A new sensor can only be compared with the fleet, and may simply be a larger machine. Junk is
  // also about as rough as it is large.
  const { fleet } = subject;
  if (!fleet || fleet.restsAtZero || sensor.readings >= BASELINE.leastReadings) return Infinity;
  return Math.max(NOISY.fleetDeviations * fleet.deviation, 0.1 * Math.abs(sensor.middle));
}

/** The size of the value's step, as far as it reverses the one before. */
function reversalOf(observation: Observation, limit: number): number {
  const { sensor, step, gap, isBack, established } = observation;
  if (limit === Infinity || gap >= BASELINE.shortGap || isBack) return 0;
  if (established && !sensor.noisy && flickers(observation)) return 0;
  const size = Math.abs(step);
  const reverses = step > 0 ? sensor.lastStep < 0 : sensor.lastStep > 0;
  const reversal = reverses ? Math.min(size, Math.abs(sensor.lastStep)) : 0;
  // For a new sensor only reversals count, or single spikes could keep it from ever learning a baseline.
  return Math.min(Math.max(reversal, established ? NOISY.oneWay * size : 0), NOISY.clip * limit);
}

function roughnessWith(observation: Observation, limit: number): number {
  const { sensor } = observation;
  return sensor.roughness + NOISY.rate * (reversalOf(observation, limit) - sensor.roughness);
}

/** It takes less roughness to stay noisy than to become so, or the finding would come and go. */
function isNoisy(observation: Observation, limit: number): boolean {
  const { sensor, step, established } = observation;
  const { calm, calmSteps, entry } = NOISY;
  if (sensor.noisy) {
    const whiteNoise = established ? calmSteps * sensor.largeStep : 0;
    return roughnessWith(observation, limit) > Math.max(calm * limit, whiteNoise);
  }
  // The way back from a single spike is not yet noise.
  if (Math.abs(step) <= entry * limit || sensor.faults === 1) return false;
  return (
    reversalOf(observation, limit) > entry * limit && roughnessWith(observation, limit) > limit
  );
}
