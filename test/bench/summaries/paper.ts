/**
 * The paper's section 6: its three approaches, by messages, duplicates, F-score and latency. The
 * F-score depends only on the duplicates that came in and the messages saved, so it checks the
 * reproduction, and cannot tell two duplicate-free rankings apart.
 */
import { parseSummaries } from '../../support/summaries-config.js';
import { received, SummaryEngine } from '../../../lib/summaries/index.js';
import type { Notification } from '../../../lib/summaries/index.js';
import { mean } from './esbm.js';
import { paperFacts, paperSubscriptions } from './generator.js';

/** Between one publication and the next, of all publishers together. The paper gives no rate. */
export const INTERVAL_MS = 1;

export interface Approach {
  /** `separate` sends a full window's events one by one. The others are rankings. */
  name: 'separate' | 'none' | 'recency' | 'diversity';
  windowSize: number;
  k?: number;
}

export function runApproach({ name, windowSize, k }: Approach, seed: number, perPublisher = 1000) {
  const ranking = name === 'separate' ? 'none' : name;
  const subscriptions = paperSubscriptions({ k, windowSize, ranking });
  const engine = new SummaryEngine(parseSummaries({ subscriptions }));
  const open = new Map<string, { triple: string; at: number }[]>();
  const totals = {
    events: 0,
    duplicates: 0,
    forwarded: 0,
    forwardedDuplicates: 0,
    notifications: 0,
  };
  const latencies: number[] = [];

  const account = ({ entity, facts }: Notification, deliveredAt: number) => {
    const events = open.get(entity)!.splice(0);
    totals.events += events.length;
    totals.duplicates += events.length - new Set(events.map(({ triple }) => triple)).size;
    totals.forwarded += facts.length;
    totals.forwardedDuplicates += facts.length - new Set(facts.map(tripleOf)).size;
    totals.notifications += name === 'separate' ? facts.length : 1;
    // Section 6.2.2: from each event if they go separately, else from the window's earliest.
    latencies.push(
      deliveredAt - (name === 'separate' ? mean(events.map(({ at }) => at)) : events[0].at),
    );
  };

  for (const [i, fact] of paperFacts(perPublisher, seed).entries()) {
    const at = i * INTERVAL_MS;
    if (!open.has(fact.subject)) open.set(fact.subject, []);
    open.get(fact.subject)!.push({ triple: tripleOf(fact), at });
    const started = performance.now();
    const closed = engine.publish(received(fact, at, 0));
    for (const notification of closed) account(notification, at + performance.now() - started);
  }

  const { events, duplicates, forwarded, forwardedDuplicates, notifications } = totals;
  // Equations 3 to 5, where R- is the duplicates held back, N- the rest held back, R+ those sent.
  const heldBack = duplicates - forwardedDuplicates;
  const [precision, recall] = [heldBack / (events - forwarded), heldBack / duplicates];
  return {
    forwarded,
    notifications,
    saved: 1 - forwarded / events,
    duplicatesIn: duplicates / events,
    duplicatesOut: forwardedDuplicates / forwarded,
    fScore: heldBack === 0 ? 0 : (2 * precision * recall) / (precision + recall),
    latencyMs: mean(latencies),
  };
}

function tripleOf({ property, value }: { property: string; value: unknown }) {
  return `${property} ${value}`;
}
