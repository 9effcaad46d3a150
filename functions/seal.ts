import { localSettleSeconds, type SealEvent } from '../lib/aws/environment.js';
import { sealLake } from '../lib/run/seal.js';
import { deployedStack } from '../lib/store/deployed.js';
import { openLake } from '../lib/store/lake/open.js';
import { observed, type Handler } from './support/observe.js';

/** In milliseconds: enough for the largest file. */
const OBJECT_TIMEOUT = 60_000;

const stack = deployedStack(OBJECT_TIMEOUT);

export const handler: Handler<SealEvent | null> = observed(
  stack.config.weir.name,
  async (event, invocation) => {
    for (const { type } of stack.config.weir.deviceTypes) {
      if (type !== (event?.deviceType ?? type)) continue;
      const view = stack.ofType(type);
      await sealLake(view, await openLake(view), invocation, localSettleSeconds());
    }
  },
);
