/** The gate: the checks, and the Accuracy Maintenance Scheme (Kolomvatsos, doi:10.1007/s00607-018-0683-9). See docs/gate.md. */
export { approveRegime } from '../ams/learning/adoption.js';
export { exchange } from '../ams/learning/exchange.js';
export type { Learner } from '../ams/learning/learner.js';
export type { Delta, Snapshot } from '../ams/model/snapshot.js';
export type { GateSetup } from '../setup.js';
export { Histories, newHistory, type DeviceHistory } from '../../model/history.js';
export { describeSnapshot } from './describe.js';
export type { RegimeChange, RegimeView, SnapshotView } from './describe.js';
export { fit } from './fit.js';
export { Gate, type Judgement } from './gate.js';
export { relearn } from './relearn.js';
