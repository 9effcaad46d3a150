import type { Config } from '../../../config/config.js';
import { sizeProblem } from '../json/elements.js';
import type { Message } from '../../../model/message.js';
import type { Birth, BirthKey } from './births.js';
import { sparkplugTest } from './needed.js';
import * as plugins from './plugins.js';

/** What a program must keep and fetch if several decoders share one Sparkplug stream. */
export interface BirthsReader {
  /** The birth that this message is. Keep it before any data that follows is decoded. */
  brings(message: Message): Birth | undefined;
  /** Decode this message with that sender's recent births, and its last before them, as `births`. */
  needs(message: Message): BirthKey | undefined;
}

/** Both methods give undefined for any message that is not Sparkplug. */
export function birthsReader(config: Pick<Config, 'partitions' | 'payload'>): BirthsReader {
  const isSparkplug = sparkplugTest(config);
  const applies = ({ topic, payload }: Message): boolean =>
    isSparkplug(topic) && !sizeProblem(payload);
  return {
    brings: (message) => (applies(message) ? plugins.sparkplug.brings(message) : undefined),
    needs: (message) => (applies(message) ? plugins.sparkplug.keyIf('data', message) : undefined),
  };
}
