import { SHIFT, SPIKE } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { outsideBand, usualBand } from '../finding.js';
import { hasMoved, newness } from '../sensor/experience.js';

/**
 * A zero from a sensor that mostly stands still and has kept far from zero, as a battery's gauge
 * does. `shift` cannot judge such a sensor. A zero that comes a third time is one of its states.
 */
export const dropout: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',
  onlyEventful: true,

  inspect(observation) {
    const { sensor, value, largeStep, established } = observation;
    if (value !== 0 || established || !hasMoved(sensor) || newness(sensor) > 0) return null;
    if (sensor.low <= SPIKE.sheerSteps * largeStep || dropouts(observation) >= SHIFT.visits)
      return null;
    return outsideBand(observation, 'suspect', 'shifted', usualBand(observation));
  },

  update(observation) {
    const { sensor, step, established } = observation;
    const hasEnded = step !== 0 && sensor.last === 0 && sensor.faults > 2;
    if (hasEnded && !established) sensor.visited = { level: 0, times: dropouts(observation) + 1 };
  },
};

function dropouts({ sensor: { visited } }: Observation): number {
  return visited?.level === 0 ? visited.times : 0;
}
