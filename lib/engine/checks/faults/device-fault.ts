import { DEVICE_FAULT } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { findingOn } from '../finding.js';

/**
 * Half or more of a device's sensors have been shifted or noisy for a while. The cause is then in
 * what they share, such as power or a probe that is out of the water, and the rest look healthy by chance.
 */
export const deviceFault: Check<Observation> = {
  appliesTo: ({ type }) => type === 'numeric',

  inspect(observation) {
    const { brokenSensors, observations } = observation.context;
    if (brokenSensors < DEVICE_FAULT.sensors) return null;
    if (2 * brokenSensors < observations.filter(Boolean).length) return null;
    const words = `where ${brokenSensors} of the device's sensors are at fault`;
    return findingOn(observation, 'suspect', 'device-fault', words);
  },
};

/** Whether a sensor counts among a reading's `brokenSensors`. */
export function isBroken({ sensor }: Observation): boolean {
  const hasOwnFault = sensor.noisy || sensor.shift !== null;
  return hasOwnFault && sensor.faults >= DEVICE_FAULT.readings;
}
