import type { Config } from '../config/config.js';
import { readsSparkplug } from '../ingest/payloads/formats/needed.js';

/**
 * How long a device type's inboxes gather messages for one invocation. A Sparkplug birth must be
 * stored at once, and Lambda may stretch any window but 0 to 20 seconds.
 */
export function inboxWindowSeconds(config: Config): number {
  return readsSparkplug(config) ? 0 : config.weir.deployment.batchWindowSeconds;
}
