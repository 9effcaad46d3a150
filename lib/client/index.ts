export type { Quarantined } from '../model/quarantined.js';
export type { StoredReading } from '../model/stored-reading.js';
export { typeStacks, type Stack } from '../store/stack.js';
export { backlog, hasSettled, type Backlog } from './backlog.js';
export { connect, type ConnectOptions } from './connect.js';
export { correct, edits, editsInForce, flag, undoEdit } from './edits.js';
export type { CorrectionRequest, EditFilter, EditRecord, FlagRequest } from './edits.js';
export * from './health/index.js';
export type { Imported } from '../run/import.js';
export { importReadings } from './import.js';
export { adopt, seed } from './model.js';
export { quarantined, quarantinePage, type QuarantineFilter } from './quarantine.js';
export type { QueryResult } from '../store/lake/sql/result.js';
export { Skipping } from '../store/lake/filter.js';
export { query } from './query.js';
export {
  readings,
  recount,
  selectReadings,
  storedSchema,
  type ReadingsFilter,
} from './readings.js';
export { redrive, type Redriven } from './redrive.js';
export { release, type Released, type ReleaseOptions } from './release.js';
export { changeSetting, type ChangedSetting } from './settings.js';
export { applyModel, installModel, modelInForce, removeModel, teachFromEdits } from './taught.js';
export { testWebhooks, type WebhookTest } from './webhooks.js';
export { deviceSeries, type SeriesPoint } from './series.js';
export { detail, status, type Detail, type DeviceStatus, type Status } from './status.js';
export { follow, watch } from './follow.js';
export { originOf } from './provenance.js';
export { listSubscriptions, subscribe, unsubscribe } from './subscriptions.js';
