/** Finds incidents in a device's judged readings. `trackReading` is the place to start. */
export {
  acknowledge,
  alarmsInWords,
  closeIncidents,
  openFaults,
  openIncidents,
} from './incidents.js';
export { declareSilent, silentAt } from './silence.js';
export { newHealth, type DeviceHealth, type HealthInput, type HealthSetup } from './state.js';
export { trackReading } from './track.js';
export { reasonsOf } from './values.js';
