import { setTimeout as sleep } from 'node:timers/promises';
import { WeirError } from './errors.js';

const ATTEMPTS = 10;
const BASE_MS = 20;
const CAP_MS = 1000;

/** Exponential back-off with full jitter. `attempt` counts from 0. */
export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * Math.min(CAP_MS, BASE_MS * 2 ** attempt));
}

/** What an attempt returns when its conditional write found that someone else had written first. */
export const CONFLICT = Symbol('conflict');

/**
 * Repeats a read, a change and a conditional write until the write holds. A conflict means that
 * another writer succeeded, so the record as a whole always makes progress.
 *
 * @throws WeirError with the message `failure`, after `attempts` conflicts.
 */
export async function retryOnConflict<T>(
  { attempts = ATTEMPTS, failure }: { readonly attempts?: number; readonly failure: string },
  attempt: (conflicts: number) => Promise<T | typeof CONFLICT>,
): Promise<T> {
  for (let conflicts = 0; conflicts < attempts; conflicts++) {
    const result = await attempt(conflicts);
    if (result !== CONFLICT) return result;
    await backOff(conflicts);
  }
  throw new WeirError(failure);
}
