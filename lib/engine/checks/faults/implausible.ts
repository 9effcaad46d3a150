import { IMPLAUSIBLE, SHIFT } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { outsideBand } from '../finding.js';
import { restart } from '../sensor/baseline.js';
import { isCorroborated } from '../sensor/corroboration.js';

/** The band in a finding, in the fleet's standard deviations either way. */
const BAND = 3;

/**
 * A value far beyond all of the fleet's, such as a sentinel, where the sensor has no past to be
 * judged by. A device that really lives out there shows it by varying a little, and is then accepted.
 */
export const implausible: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',
  onlyEventful: true,

  inspect(observation) {
    const { fleet } = observation.subject;
    if (!fleet || !isFarOut(observation) || progressOf(observation) >= 1) return null;
    const reach = BAND * fleet.deviation;
    return outsideBand(observation, 'bad', 'implausible', [fleet.mean - reach, fleet.mean + reach]);
  },

  update(observation) {
    const { sensor, established, change } = observation;
    if (established) return;
    const progress = isFarOut(observation) ? progressOf(observation) : null;
    if (progress !== null && progress >= 1) restart(observation);
    else sensor.shift = progress === null ? null : { offset: change, progress };
  },
};

function isFarOut(observation: Observation): boolean {
  const { value, sensor, established, change, subject } = observation;
  const { fleet, leniency } = subject;
  if (established || !fleet) return false;
  const limit =
    IMPLAUSIBLE.deviations *
    fleet.wideDeviation *
    leniency *
    (fleet.restsAtZero ? IMPLAUSIBLE.fromZero : 1);
  const distance = Math.abs(value - fleet.mean);
  if (distance <= limit) return false;

  // The value is plausible if the sensor has been at least half as far out before.
  const hasBeenThere =
    Math.abs(change) < distance / 2 ||
    Math.max(value - sensor.high, sensor.low - value) < distance / 2;
  if (sensor.readings > 0 && hasBeenThere) return false;
  return !(distance < 20 * limit && isCorroborated(observation));
}

/** From 0 to 1, how near the sensor is to being accepted for varying a little at this level. */
function progressOf({ sensor, value, step, subject }: Observation): number {
  const distance = Math.abs(value - (subject.fleet?.mean ?? 0));
  if (!sensor.shift || Math.abs(step) > SHIFT.sameLevel * distance) return 0;
  return sensor.shift.progress + (step === 0 ? 0 : 1.001 / IMPLAUSIBLE.readings);
}
