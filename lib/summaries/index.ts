export { parseSummaries, type SummariesConfig } from '../config/summaries.js';
export { SummaryEngine } from './engine.js';
export { received, recording, type FactEvent } from './event.js';
export type { Notification, SummaryFact } from './notification.js';
export type { Ranking, Subscription } from './subscription.js';
