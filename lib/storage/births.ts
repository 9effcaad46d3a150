import type { Config } from '../config/config.js';
import type { StoredBirth } from '../domain/stored-birth.js';
import { pluginsOf } from '../payloads/formats/needed.js';
import type { Message } from '../payloads/message.js';
import { birthsReader, type Birth, type BirthKey } from '../payloads/index.js';
import type { Services } from './interfaces.js';

export function readsSparkplug(type: Pick<Config, 'partitions' | 'payload'>): boolean {
  return pluginsOf(type).includes('sparkplug');
}

/** Gives the `births` to decode a message with: the one that explains it, or none. */
export type BirthFinder = (message: Message) => Promise<Birth[]>;

/** It remembers each sender's newest birth, so make one for each batch, after storing the batch's own. */
export function birthFinder({ config, births }: Pick<Services, 'config' | 'births'>): BirthFinder {
  const reader = birthsReader(config);
  const newest = new Map<string, StoredBirth | undefined>();

  async function lastAt({ sender, time }: BirthKey): Promise<StoredBirth | undefined> {
    if (!newest.has(sender)) newest.set(sender, await births.lastAt({ sender, time: Infinity }));
    const birth = newest.get(sender);
    return birth && birth.time > time ? births.lastAt({ sender, time }) : birth;
  }

  return async (message) => {
    const key = reader.needs(message);
    const birth = key && (await lastAt(key));
    if (!birth) return [];
    // A node's birth ends those of its devices, so a device's next one is still on its way.
    const node = await lastAt({ ...key, sender: key.sender.split('/', 2).join('/') });
    const isEnded = node && node.time > birth.time && node.receivedAt > birth.receivedAt;
    return isEnded ? [] : [birth];
  };
}
