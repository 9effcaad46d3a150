/** The Accuracy Maintenance Scheme (Kolomvatsos, doi:10.1007/s00607-018-0683-9). See docs/gate.md. */
export { decodeDelta, decodeSnapshot, encodeDelta, encodeSnapshot } from './codec.js';
export { describeSnapshot } from './describe.js';
export type { RegimeChange, RegimeView, SnapshotView } from './describe.js';
export { exchange } from '../ams/learning/exchange.js';
export { fit } from '../ams/warm-up/fit.js';
export { Gate, type Judgement } from './gate.js';
export { Histories, newHistory, type DeviceHistory } from '../domain/history.js';
export type { Learner } from '../ams/learning/learner.js';
export { approveRegime } from '../ams/learning/regime.js';
export { Replay, type Decision, type ReplayOptions } from './replay.js';
export type { Delta, GateSetup, Snapshot } from '../ams/model/snapshot.js';
