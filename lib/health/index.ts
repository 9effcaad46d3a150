/** Finds incidents in a device's judged readings. docs/health.md explains how. */
export { declareSilent, silentAt } from './silence.js';
export { newHealth, type DeviceHealth, type HealthInput, type HealthSetup } from './state.js';
export { closeIncidents, openIncidents, trackReading } from './track.js';
