import { take } from '../../collections.js';
import { messageIn } from '../../domain/envelope.js';
import { isReading, type Reading } from '../../domain/reading.js';
import { stamp } from '../../formats/encodings.js';
import { envelopeFormat } from '../../formats/index.js';
import { encodeSnapshot, fit } from '../../gate/index.js';
import { queues, typeField } from '../../names.js';
import { birthFinder } from '../../storage/births.js';
import type { Services, SnapshotChange } from '../../storage/interfaces.js';
import { livePartition } from '../../storage/store-messages.js';
import type { Invocation } from '../batch.js';
import { publicationReader } from '../publication.js';

/** Even of the largest payloads, this many fit in the exchange's memory. */
const RETURNED_AT_ONCE = 400;

/** Fits the first model once enough distinct readings are held. Until then it counts them. */
export async function warmUp(
  services: Pick<Services, 'config' | 'held' | 'births'>,
  invocation: Invocation,
): Promise<SnapshotChange> {
  const { config, held } = services;
  const findBirths = birthFinder(services);
  const readPublication = publicationReader(config);
  const readings = new Map<number, Reading & { time: number }>();

  for await (const { source, envelope } of held.list()) {
    if (!invocation.hasTime()) {
      invocation.warn(
        'The held messages take too long to decode. `weir seed` ends the warm-up',
        null,
      );
      break;
    }
    const { arrivals } = readPublication(envelope, await findBirths(messageIn(envelope)));
    for (const { input, time, fingerprint } of arrivals) {
      if (isReading(input)) readings.set(fingerprint, { ...input, time });
    }
    if (readings.size < config.gate.warmup) continue;
    const inOrder = [...readings.values()].sort((a, b) => a.time - b.time);
    return { model: encodeSnapshot(fit(config, inOrder)), fittedThrough: source, held: undefined };
  }
  return { held: readings.size };
}

/**
 * Sends some held publications back to their inboxes, oldest first. One that is sent twice is a
 * redelivery like any other.
 *
 * @returns Whether there may be more.
 */
export async function returnHeld(
  services: Pick<Services, 'config' | 'held' | 'queues'>,
): Promise<boolean> {
  const { config, held } = services;
  const messages = (await take(held.list(), RETURNED_AT_ONCE)).map(({ source, envelope }) => ({
    source,
    queue: queues.inbox(config.name, livePartition(config, envelope.partition)),
    body: stamp(envelopeFormat, { ...envelope, ...typeField(config.type) }),
  }));
  const unsent = await services.queues.send(messages);
  await held.remove(messages.filter((message) => !unsent.has(message)).map(({ source }) => source));
  for (const cause of unsent.values()) throw cause;
  return messages.length === RETURNED_AT_ONCE;
}
