import { connect, quarantined, readings } from '../../lib/client/index.js';
import type { QuarantineFilter, ReadingsFilter, Stack } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { DEVICES, payloads } from './fleet.js';
import type { TestStack } from './stack.js';

/** An operator's view of a test stack. */
export async function operate(local: TestStack) {
  const stack: Stack = await connect({ stackName: local.stackName, ...local.sdk });
  return {
    stack,
    stored: (filter?: ReadingsFilter) => take(readings(stack, filter)),
    refused: (filter?: QuarantineFilter) => take(quarantined(stack, filter)),
  };
}

export type Operator = Awaited<ReturnType<typeof operate>>;

/** Sends the fleet's first 50 minutes, which is the plant's warm-up. */
export async function warmUp(local: TestStack) {
  for (const device of DEVICES) await local.publishReadings(device, payloads(device, 0, 50));
  await local.drain();
}
