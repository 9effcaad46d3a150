import { WeirError } from '../../errors.js';
import type { Lake } from '../../lake/lake.js';
import { pendingPartitions, sealBatch } from '../../lake/seal.js';
import type { Invocation } from '../batch.js';

/**
 * Seals a batch of each partition in turn, until nothing is staged or the time is up. A partition
 * that another invocation is working on is left to it.
 *
 * @throws If any partition failed, once the others have been sealed.
 */
export async function sealLake(lake: Lake, invocation: Invocation): Promise<void> {
  const waiting = await pendingPartitions(lake);
  const failures: unknown[] = [];
  // Another one goes first each time, so that none is starved when the time does not reach to all.
  waiting.push(...waiting.splice(0, Math.floor(Math.random() * waiting.length)));
  for (const partition of waiting) {
    if (!invocation.hasTime()) {
      failures.push(new WeirError('The time was up with readings still staged.'));
      break;
    }
    try {
      const { hasMore = false, damaged = [] } = (await sealBatch(lake, partition)) ?? {};
      if (hasMore) waiting.push(partition);
      for (const path of damaged) failures.push(new WeirError(`Set aside as damaged: ${path}`));
    } catch (error) {
      failures.push(error);
    }
  }
  for (const failure of failures.slice(1)) invocation.warn('Sealing the lake failed', failure);
  if (failures.length > 0) throw failures[0];
}
