import type { Check, Observation } from '../check.js';
import { findingOn } from '../finding.js';

/**
 * One value, repeated many times longer than the sensor has ever honestly done. A sensor may rest
 * for weeks at an end of its range, as rain does at 0 and humidity at 100, so that is never stuck.
 */
export const stuck: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric' || type === 'angle',
  onlyEventful: true,

  inspect(observation) {
    const { sensor, step, context } = observation;
    const { runs, leastReadings } = context.parameters.stuck;
    const run = sensor.run + 1;
    if (step !== 0 || run <= leastReadings) return null;
    const isStuck = observation.established
      ? !sensor.atLimit && run > runs * sensor.longestRun
      : context.observations.every((other) => !other || wasAlwaysStuck(other));
    return isStuck ? findingOn(observation, 'bad', 'stuck', `came ${run} times in a row`) : null;
  },

  update(observation) {
    const { sensor, step } = observation;
    if (step === 0) return;
    // A run that ends in the smallest of steps was honest, even if it was withheld.
    const wasHonest = sensor.faults === 0 || Math.abs(step) <= 1.5 * sensor.resolution;
    if (wasHonest && !sensor.atLimit) sensor.longestRun = Math.max(sensor.longestRun, sensor.run);
    sensor.atLimit = isAtLimit(observation);
  },
};

/** A sensor that has never moved has no past to go by, so it is compared with peers that do move. */
function wasAlwaysStuck({ sensor, step, value, subject, context }: Observation): boolean {
  if (sensor.resolution > 0 || step !== 0 || value === 0) return false;
  const longest = context.peers.longestRun(subject.key);
  return sensor.run * sensor.interval > context.parameters.stuck.runs * longest;
}

/** At an end of the envelope, or beyond it by a small step. A jump to a new extreme is no rest. */
function isAtLimit({
  sensor,
  value,
  change,
  excess,
  width,
  established,
  subject,
  context,
}: Observation): boolean {
  if (subject.variable.type === 'angle') return value === 0;
  const margin = context.parameters.baseline.limitMargin;
  if (excess < -margin) return false;
  const smallStep = Math.max(0.05 * width, 2 * sensor.resolution);
  return excess <= margin || Math.abs(change) <= smallStep || !established;
}
