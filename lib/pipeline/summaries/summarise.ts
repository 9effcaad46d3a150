import pMap from 'p-map';
import type { Config } from '../../config/config.js';
import { payloadOf, type Envelope } from '../../domain/envelope.js';
import { isFact, type UnreadableFact } from '../../domain/fact.js';
import type { Quarantined } from '../../domain/quarantined.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import { factsFormat } from '../../formats/index.js';
import { hash53 } from '../../hash.js';
import { decodeFacts } from '../../payloads/index.js';
import { addressOf, DirectoryCache } from '../../storage/directory.js';
import type { Services } from '../../storage/interfaces.js';
import { quarantineId, sourceOf } from '../../storage/keys.js';
import { received, resendKey } from '../../summaries/event.js';
import type { Matcher } from '../../summaries/matcher.js';
import { isLive, type Subscription } from '../../summaries/subscription.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { openEnvelope } from '../envelope.js';
import { deviceEvents, type IdentifiedEvent } from './device-facts.js';
import { WindowKeeper, type WindowServices } from './window-keeper.js';

export type SummariseServices = WindowServices & Pick<Services, 'registry' | 'quarantine'>;

const CONCURRENCY = 16;

/** What one message of the facts queue holds. */
interface Contents {
  readonly message: QueuedMessage;
  readonly events: readonly IdentifiedEvent[];
  readonly refusals: readonly Quarantined[];
}

/** The events of a batch that are for one window, and the messages that they came in. */
interface WindowEvents {
  readonly subscription: Subscription;
  readonly entity: string;
  readonly events: IdentifiedEvent[];
  readonly messages: Set<QueuedMessage>;
}

/** Counts facts into the windows that they match. A fact that matches none costs no write. */
export function summariseStage(services: SummariseServices): Stage {
  const vocabulary = new Vocabulary(services.config.summaries);
  const cache = new DirectoryCache(services);

  const saveAliases = async (matcher: Matcher, batch: readonly Contents[]): Promise<void> => {
    const learned = batch.flatMap(({ events }) =>
      events.flatMap(({ event }) => matcher.learnAlias(event.fact) ?? []),
    );
    await services.registry.putAliases(learned).catch((error: unknown) => {
      cache.forget();
      throw error;
    });
  };

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const { matcher } = await cache.current();
    const batch = messages.flatMap((message) => {
      try {
        return [contentsOf(services.config, message)];
      } catch (error) {
        work.fail([message], error);
        return [];
      }
    });
    await saveAliases(matcher, batch);

    const context = { services, vocabulary, invocation };
    // Refusals go first, so that each message is finished as soon as its windows are.
    const steps = [
      ...batch.flatMap(({ message, refusals }) =>
        refusals.map((entry) => ({
          sources: [message],
          run: () => services.quarantine.add(entry),
        })),
      ),
      ...byWindow(batch, matcher).map(({ subscription, entity, events, messages: sources }) => ({
        sources,
        run: () => new WindowKeeper(context, subscription, entity).add(events),
      })),
    ];
    await pMap(steps, ({ sources, run }) => work.attempt(sources, run), {
      concurrency: CONCURRENCY,
    });
    return work.intact;
  };
}

function contentsOf(config: Config, message: QueuedMessage): Contents {
  const body = parseObject(message.body);
  if (body?.kind === 'device-facts') {
    const events = deviceEvents(config, unstamp(factsFormat, body));
    return { message, events, refusals: [] };
  }

  const envelope = openEnvelope(message, 'facts');
  const { id, topic, receivedAt } = envelope;
  const events: IdentifiedEvent[] = [];
  const refusals: Quarantined[] = [];
  const inputs = decodeFacts(
    { payload: payloadOf(envelope), topic, receivedAt },
    config.shared.payload,
  );
  for (const [index, input] of inputs.entries()) {
    if (isFact(input)) {
      const fingerprint = hash53(resendKey(input) ?? `${id}/${index}`);
      events.push({ event: received(input, receivedAt, index), receivedAt, fingerprint });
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

function byWindow(batch: readonly Contents[], matcher: Matcher): WindowEvents[] {
  const windows = new Map<string, WindowEvents>();
  for (const { message, events } of batch) {
    for (const identified of events) {
      matcher.match(identified.event.fact, (subscription, entity) => {
        if (!isLive(subscription, identified.receivedAt)) return;
        const key = `${addressOf(subscription)}/${entity}`;
        const found = windows.get(key) ?? { subscription, entity, events: [], messages: new Set() };
        windows.set(key, found);
        found.events.push(identified);
        found.messages.add(message);
      });
    }
  }
  return [...windows.values()];
}
