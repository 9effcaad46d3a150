/** Decodes an inbox's messages, and puts off those that cannot be decoded yet. */
import pMap from 'p-map';
import type { Services } from '../../aws/services.js';
import type { Config } from '../../config/config.js';
import { messageIn, type Envelope } from '../../model/envelope.js';
import { queues } from '../../names.js';
import { birthsReader, NO_BIRTH } from '../../ingest/payloads/index.js';
import { birthFinder } from '../../store/births.js';
import { SECOND } from '../../time.js';
import type { QueuedMessage, QueueInvocation } from '../batch.js';
import { openEnvelope } from '../envelope.js';
import { isSentReading, type Item } from '../../store/shards/parcel.js';
import { itemDecoder } from './decode.js';

/** Decoding pauses after this long, and what it has is sent on. Slow messages then cannot take all the time. */
const SLICE = 4 * SECOND;

/**
 * Sparkplug data waits this long in its inbox, in seconds. A rebirth that was sent before it, and
 * that another sort has, is stored by then, even if that one had to start first.
 */
const DATA_AGE = 5;

/**
 * Seconds that data without a birth waits after each of its receives. Together they outlast the retry
 * of a birth whose sort failed. They end two receives short of the dead-letter queue.
 */
const BIRTH_WAITS = [2, 2, 5, 10, 30, 60, 120];

const BIRTHS_AT_ONCE = 8;

export interface Opened {
  readonly message: QueuedMessage;
  readonly items: readonly Item[];
}

/** Gives a batch in slices, oldest first. A message that is in none returns to its queue. */
export type Intake = (
  messages: readonly QueuedMessage[],
  invocation: QueueInvocation,
) => AsyncGenerator<Opened[]>;

export function intake(services: Services): Intake {
  const { config } = services;
  const sparkplug = birthsReader(config);
  const decode = itemDecoder(config);

  return async function* (messages, invocation) {
    const batch = messages
      .flatMap((message) => envelopeOf(config, message, invocation) ?? [])
      .map((own) => ({ ...own, sent: messageIn(own.envelope) }))
      .sort((a, b) => a.sent.receivedAt - b.sent.receivedAt);

    // If one cannot be stored the whole batch fails, since an older birth would misread its data.
    const brought = batch.flatMap(({ sent }) => sparkplug.brings(sent) ?? []);
    await pMap(brought, (birth) => services.births.put(birth), { concurrency: BIRTHS_AT_ONCE });
    const findBirths = birthFinder(services);

    let slice: Opened[] = [];
    let pauseAt = Date.now() + SLICE;
    for (const { message, envelope, sent } of batch) {
      if (Date.now() > pauseAt) {
        yield slice;
        [slice, pauseAt] = [[], Date.now() + SLICE];
      }
      if (!invocation.hasTime()) break;

      const patience = sparkplug.needs(sent) && BIRTH_WAITS.at(message.receives - 1);
      if (patience && secondsUntilAged(message) > 0) {
        invocation.postpone(message, secondsUntilAged(message));
        continue;
      }
      const births = await findBirths(sent);
      const items = unlessFailed(invocation, () => decode(envelope, births));
      if (!items) continue;
      if (patience && items.some(lacksBirth)) invocation.postpone(message, patience);
      else slice.push({ message, items });
    }
    yield slice;
  };
}

function envelopeOf(
  { partitions, weir }: Config,
  message: QueuedMessage,
  invocation: QueueInvocation,
): { message: QueuedMessage; envelope: Envelope } | undefined {
  const envelope = unlessFailed(invocation, () => openEnvelope(message, 'readings'));
  const partition =
    envelope?.partition ??
    partitions.find((own) => queues.inbox(weir.name, own.name) === message.queue)?.name;
  return envelope && { message, envelope: { ...envelope, partition } };
}

/** Bad data never throws. A message of a newer release does, and so does a decoder that cannot start. */
function unlessFailed<T>(invocation: QueueInvocation, open: () => T): T | undefined {
  try {
    return open();
  } catch (error) {
    invocation.warn('Handing back a message that this release cannot open', error);
    return undefined;
  }
}

function secondsUntilAged({ sentAt }: QueuedMessage): number {
  return Math.min(DATA_AGE, Math.ceil(DATA_AGE - (Date.now() - sentAt) / SECOND));
}

function lacksBirth(item: Item): boolean {
  return !isSentReading(item) && item.reason === NO_BIRTH;
}
