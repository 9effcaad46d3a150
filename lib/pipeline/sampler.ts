import type { Config } from '../config/config.js';
import { isReading } from '../domain/reading.js';
import { SECOND } from '../time.js';
import type { RecordedVerdict } from './decide.js';
import type { Sampled } from './overview.js';
import { byName } from './routing.js';

/** A sampled reading is paid for in its delta, so a busy gate adds only a trickle of them. */
const RATION = { perInvocation: 50, burst: 200, perSecond: 0.25 };

/** Picks the accepted readings, evenly spaced, that an invocation adds to the overview. */
export function sampler(config: Config): (decisions: readonly RecordedVerdict[]) => Sampled[] {
  let allowance = RATION.burst;
  let sampledAt = Date.now();

  return (decisions) => {
    const now = Date.now();
    allowance = Math.min(RATION.burst, allowance + ((now - sampledAt) / SECOND) * RATION.perSecond);
    sampledAt = now;
    if (allowance < 1) return [];

    const stride = Math.ceil(decisions.length / Math.min(RATION.perInvocation, allowance));
    const sample = decisions.flatMap(({ arrival: { input, time }, entry: { verdict } }, i) => {
      const { partition, reason } = verdict;
      if (i % stride !== 0 || partition === null || !isReading(input)) return [];
      const values = byName(config, input.values);
      return { partition, device: input.device, time, flagged: reason !== null, values };
    });
    allowance -= sample.length;
    return sample;
  };
}
