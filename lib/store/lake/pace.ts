/** How long a reading waits on its way to the lake: in the gate, the store and the seal. */
import type { WeirConfig } from '../../config/config.js';

/** S3 charges for each staged batch, so the store may spend the first minute gathering a large one. */
function gatherMinutes({ lake }: WeirConfig): number {
  return Number(lake.gather && lake.flushMinutes > 1);
}

/** How long the store's queues gather messages for one invocation. */
export function storeWindowSeconds(config: WeirConfig): number {
  return Math.max(config.deployment.batchWindowSeconds, 60 * gatherMinutes(config));
}

/** The time between seals. It is shorter by what the store takes, so gathering makes no row later. */
export function sealMinutes(config: WeirConfig): number {
  return config.lake.flushMinutes - gatherMinutes(config);
}

/** A reading can be overtaken for as long as another reader of its inbox gathers a batch, and sorts it. */
export function settleSecondsOnAws({ deployment }: WeirConfig): number {
  return Math.max(20, deployment.batchWindowSeconds + 10);
}
