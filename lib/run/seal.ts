import type { Stack } from '../store/stack.js';
import { WeirError } from '../errors.js';
import { changeSender } from '../store/store-messages.js';
import { endFaults } from '../store/incident-rows.js';
import { LakeView } from '../store/lake/view.js';
import type { Lake } from '../store/lake/lake.js';
import { sealOnce } from '../store/lake/seal.js';
import { HOUR } from '../time.js';
import type { Invocation } from './batch.js';
import { judgeTaught } from './taught.js';

/** A check's annotation stays this long after every file has it, for rows that are still on their way. */
const HINDSIGHT_KEPT = 6 * HOUR;

/**
 * Seals a device type's table, and then lets a taught model judge what is new.
 *
 * @param settleSeconds Of the device types that set none.
 * @throws If anything was left undone or set aside, so that the alarm hears of it.
 */
export async function sealLake(
  stack: Stack,
  lake: Lake,
  invocation: Invocation,
  settleSeconds?: number,
): Promise<void> {
  const openView = (): Promise<LakeView> => LakeView.open(lake);
  const hasTime = (): boolean => invocation.hasTime();
  await endFaults(stack, openView);
  if (!(await sealWaiting(stack, lake, hasTime))) return;
  await stack.annotations.forgetHindsight(lake.config.type, Date.now() - HINDSIGHT_KEPT);
  if ((await judgeTaught(stack, { openView, hasTime, settleSeconds })) && hasTime())
    await sealWaiting(stack, lake, hasTime);
}

/** @returns False if another invocation got in first. The rest is left to that. */
async function sealWaiting(stack: Stack, lake: Lake, hasTime: () => boolean): Promise<boolean> {
  const sealing = { send: changeSender(stack), hasTime };
  const setAside: string[] = [];
  let [hasMore, isOurs] = [true, false];
  while (hasMore && hasTime()) {
    const sealed = await sealOnce(lake, sealing);
    [hasMore, isOurs] = [sealed?.hasMore ?? false, sealed !== undefined];
    setAside.push(...(sealed?.damaged ?? []));
  }
  if (setAside.length > 0) throw new WeirError(`Set aside as damaged: ${setAside.join(', ')}`);
  if (hasMore) throw new WeirError('The time was up before the lake was up to date.');
  return isOurs;
}
