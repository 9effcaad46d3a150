import { encodeSnapshot, fit } from '../gate/index.js';
import { unpackJson } from '../aws/format.js';
import type { Envelope } from '../aws/messages.js';
import type { SnapshotChange } from '../aws/snapshots.js';
import { heldSpool } from '../aws/spool.js';
import type { Stack } from '../aws/stack.js';
import { take } from '../collections.js';
import { queues } from '../names.js';
import { isReading, type Reading } from '../domain/reading.js';
import { publicationReader } from './publication.js';
import { livePartition } from './routing.js';

/** Even of the largest payloads, this many fit in the exchange's memory. */
const RETURNED_AT_ONCE = 400;

/** Fits the first model once enough distinct readings are held. Until then it counts them. */
export async function warmUp({ config, tables }: Stack): Promise<SnapshotChange> {
  const readPublication = publicationReader(config);
  const readings = new Map<number, Reading & { time: number }>();

  for await (const { sk, envelope } of heldSpool(tables.state).list()) {
    for (const { input, time, print } of readPublication(unpackJson(envelope)).arrivals) {
      if (isReading(input)) readings.set(print, { ...input, time });
    }
    if (readings.size < config.gate.warmup) continue;
    const inOrder = [...readings.values()].sort((a, b) => a.time - b.time);
    return { model: encodeSnapshot(fit(config, inOrder)), fittedThrough: sk, held: undefined };
  }
  return { held: readings.size };
}

/**
 * Sends some held publications back to their inboxes, oldest first. One that is sent twice is a
 * redelivery like any other.
 *
 * @returns Whether there may be more.
 */
export async function returnHeld({ config, tables, queues: outbox }: Stack): Promise<boolean> {
  const spool = heldSpool(tables.state);
  const held = await take(spool.list(), RETURNED_AT_ONCE);
  const messages = held.map(({ sk, envelope }) => {
    const body = unpackJson<Envelope>(envelope);
    return { sk, body, queue: queues.inbox(config.name, livePartition(config, body.partition)) };
  });
  const unsent = await outbox.send(messages);
  await spool.remove(messages.filter((message) => !unsent.has(message)).map(({ sk }) => sk));
  for (const cause of unsent.values()) throw cause;
  return held.length === RETURNED_AT_ONCE;
}
