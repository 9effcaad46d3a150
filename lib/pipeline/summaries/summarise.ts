import pMap from 'p-map';
import { checkVersion } from '../../aws/format.js';
import type { Envelope } from '../../aws/messages.js';
import { quarantine, quarantineId, sourceOf, type Quarantined } from '../../aws/quarantine.js';
import { putAliases } from '../../aws/registry.js';
import type { Stack } from '../../aws/stack.js';
import type { DeviceFactsMessage } from '../../aws/summary-messages.js';
import type { Config } from '../../config/config.js';
import { isFact, type UnreadableFact } from '../../domain/fact.js';
import { hash53 } from '../../hash.js';
import { decodeFacts } from '../../payloads/index.js';
import { received, resendKey } from '../../summaries/event.js';
import type { Matcher } from '../../summaries/matcher.js';
import { isLive, type Subscription } from '../../summaries/subscription.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { openEnvelope, parseObject, payloadOf } from '../envelope.js';
import { deviceEvents, type MarkedEvent } from './device-facts.js';
import { addressOf, DirectoryCache } from './directory.js';
import { WindowKeeper } from './window-keeper.js';

const CONCURRENCY = 16;

/** What one message of the facts queue holds. */
interface Contents {
  readonly message: QueuedMessage;
  readonly events: readonly MarkedEvent[];
  readonly refusals: readonly Quarantined[];
}

/** The events of a batch that are for one window, and the messages that they came in. */
interface Share {
  readonly subscription: Subscription;
  readonly entity: string;
  readonly events: MarkedEvent[];
  readonly messages: Set<QueuedMessage>;
}

/** Counts facts into the windows that they match. A fact that matches none costs no write. */
export function summariseStage(stack: Stack): Stage {
  const vocabulary = new Vocabulary(stack.config.summaries);
  const cache = new DirectoryCache(stack);

  const keepLabels = async (matcher: Matcher, batch: readonly Contents[]): Promise<void> => {
    const learned = batch.flatMap(({ events }) =>
      events.flatMap(({ event }) => matcher.learnAlias(event.fact) ?? []),
    );
    await putAliases(stack, learned).catch((error: unknown) => {
      cache.forget();
      throw error;
    });
  };

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const { matcher } = await cache.current();
    const batch = messages.flatMap((message) => {
      try {
        return [unpack(stack.config, message)];
      } catch (error) {
        work.fail([message], error);
        return [];
      }
    });
    await keepLabels(matcher, batch);

    const context = { stack, vocabulary, invocation };
    // Refusals go first, so that each message is finished as soon as its windows are.
    const steps = [
      ...batch.flatMap(({ message, refusals }) =>
        refusals.map((entry) => ({ sources: [message], run: () => quarantine(stack, entry) })),
      ),
      ...share(batch, matcher).map(({ subscription, entity, events, messages: sources }) => ({
        sources,
        run: () => new WindowKeeper(context, subscription, entity).absorb(events),
      })),
    ];
    await pMap(steps, ({ sources, run }) => work.attempt(sources, run), {
      concurrency: CONCURRENCY,
    });
    return work.intact;
  };
}

function unpack(config: Config, message: QueuedMessage): Contents {
  const body = parseObject(message.body);
  if (body?.kind === 'device-facts') {
    checkVersion(body.v, 'A queued message');
    const events = deviceEvents(config, body as unknown as DeviceFactsMessage);
    return { message, events, refusals: [] };
  }

  const envelope = openEnvelope(message, 'facts');
  const { id, topic, receivedAt } = envelope;
  const events: MarkedEvent[] = [];
  const refusals: Quarantined[] = [];
  const inputs = decodeFacts({ payload: payloadOf(envelope), topic, receivedAt }, config.payload);
  for (const [index, input] of inputs.entries()) {
    if (isFact(input)) {
      const mark = hash53(resendKey(input) ?? `${id}/${index}`);
      events.push({ event: received(input, receivedAt, index), receivedAt, mark });
    } else {
      refusals.push(refusalOf(envelope, input, index));
    }
  }
  return { message, events, refusals };
}

function refusalOf(envelope: Envelope, input: UnreadableFact, index: number): Quarantined {
  const { topic, receivedAt } = envelope;
  return {
    id: quarantineId(sourceOf(envelope), index),
    kind: 'fact',
    verdict: 'invalid',
    score: null,
    reason: input.reason,
    detail: input.detail,
    topic,
    home: null,
    device: input.publisher,
    time: receivedAt,
    receivedAt,
    payload: Buffer.from(input.payload).toString('base64'),
  };
}

function share(batch: readonly Contents[], matcher: Matcher): Share[] {
  const shares = new Map<string, Share>();
  for (const { message, events } of batch) {
    for (const marked of events) {
      matcher.match(marked.event.fact, (subscription, entity) => {
        if (!isLive(subscription, marked.receivedAt)) return;
        const key = `${addressOf(subscription)}/${entity}`;
        const found = shares.get(key) ?? { subscription, entity, events: [], messages: new Set() };
        shares.set(key, found);
        found.events.push(marked);
        found.messages.add(message);
      });
    }
  }
  return [...shares.values()];
}
