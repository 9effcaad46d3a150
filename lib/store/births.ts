import type { Services } from '../aws/services.js';
import { birthAt, isEndedBy, LATE_DATA } from '../ingest/payloads/formats/births.js';
import type { Message } from '../model/message.js';
import { birthsReader, type Birth } from '../ingest/payloads/index.js';

/** Gives the `births` to decode a message with: those among which is the one that explains it. */
export type BirthFinder = (message: Message) => Promise<Birth[]>;

/** It remembers what it has read, so make one for each batch, after storing the batch's own births. */
export function birthFinder({ config, births }: Services): BirthFinder {
  const reader = birthsReader(config);
  const known = new Map<string, { readonly since: number; readonly births: Birth[] }>();

  async function birthsOf(sender: string, { receivedAt }: Message): Promise<Birth[]> {
    const since = receivedAt - LATE_DATA;
    let cached = known.get(sender);
    if (!cached || cached.since > since)
      cached = { since, births: await births.since(sender, since) };
    known.set(sender, cached);
    return cached.births;
  }

  return async (message) => {
    const key = reader.needs(message);
    if (!key) return [];
    const data = { time: key.time, receivedAt: message.receivedAt };
    const node = birthAt(await birthsOf(key.sender.split('/', 2).join('/'), message), data);
    const ofSender = await birthsOf(key.sender, message);
    return ofSender.filter(
      (birth) => !node || birth.sender === node.sender || !isEndedBy(node, birth),
    );
  };
}
