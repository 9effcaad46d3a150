import { setTimeout as sleep } from 'node:timers/promises';

const BASE_MS = 20;
const CAP_MS = 1000;

/** Exponential back-off with full jitter. `attempt` counts from 0. */
export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * Math.min(CAP_MS, BASE_MS * 2 ** attempt));
}
