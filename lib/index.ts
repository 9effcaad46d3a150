/** `weir-iot/lib`: all that the package offers besides the construct. It does not load CDK. */

export {
  parseConfig,
  type Config,
  type ConfigInput,
  type FleetInput,
  type WeirConfig,
} from './config/config.js';
export { configOfType, typeConfigs } from './config/by-type.js';
export { groupOf, type Group } from './config/groups.js';
export { ConfigError, WeirError } from './errors.js';
export type { Fact } from './model/fact.js';
export type { Finding } from './model/finding.js';
export { incidentJson, type Incident, type IncidentKind, type Severity } from './model/incident.js';
export type { Mark } from './model/mark.js';
export type { LabelledReading, Reading, Unreadable, Value, Verdict } from './model/reading.js';

// The decisions, with no services.
export { exchange, fit, Gate, newHistory } from './engine/gate/index.js';
export { Replay, type Decision } from './run/replay.js';
export { teachModel } from './run/teach.js';
export { tabulate, type TableOptions } from './publish/table.js';
export { parseModel, type TaughtModel } from './engine/taught/model.js';
export type { Teaching } from './engine/taught/teach.js';
export type { Revision } from './model/revision.js';
export type { Delta, DeviceHistory, Learner, Snapshot } from './engine/gate/index.js';
export { birthsReader, decodeFacts, NO_BIRTH, readingsDecoder } from './ingest/payloads/index.js';
export type { Birth, BirthsReader } from './ingest/payloads/index.js';
export { received, SummaryEngine, type Notification } from './summaries/index.js';

// A running stack.
export { connect, quarantined, readings, release, status, typeStacks } from './client/index.js';
export type { Quarantined, Stack, Status, StoredReading } from './client/index.js';
export { changeSetting, correct, edits, flag, testWebhooks, undoEdit } from './client/index.js';
export type { CorrectionRequest, EditFilter, EditRecord, FlagRequest } from './client/index.js';
export {
  applyModel,
  installModel,
  modelInForce,
  removeModel,
  teachFromEdits,
} from './client/index.js';
export { importReadings } from './client/index.js';
export * from './client/health/index.js';
export { listSubscriptions, subscribe, unsubscribe } from './client/subscriptions.js';
export type { AcceptedReadings } from './formats/published.js';
