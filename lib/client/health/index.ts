/** Which sensors are broken, and what an operator can do about it. docs/health.md has the commands. */
export type { TimedValue } from '../../model/last-values.js';
export type { IncidentRecord, Mute, Resolution } from '../../model/notice.js';
export type { IncidentNotification } from '../../formats/incident-message.js';
export {
  acceptIncident,
  acknowledgeIncident,
  confirmFault,
  recalibrate,
  retireDevice,
  type Recalibration,
  type Relearned,
} from './controls.js';
export { currentValues, deviceInfo, devicePage, devices } from './devices.js';
export type { DeviceFilter, DeviceInfo } from './devices.js';
export { eraseDevice, type Erased } from './erase.js';
export { findIncident, incidentPage, incidents, type IncidentFilter } from './incidents.js';
export { mute, observeOnly, overrides, unmute } from './overrides.js';
export type { MuteRequest, MuteTarget, Overrides } from './overrides.js';
export type { Page, PageOptions } from '../page.js';
export { incidentSeries, type IncidentSeries } from './series.js';
