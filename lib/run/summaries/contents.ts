import type { Config } from '../../config/config.js';
import { payloadOf, type Envelope } from '../../model/envelope.js';
import { isFact, type UnreadableFact } from '../../model/fact.js';
import type { OverflowMessage, StartMessage } from '../../summaries/messages.js';
import type { Quarantined } from '../../model/quarantined.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import { factsFormat, overflowFormat, startFormat } from '../../formats/index.js';
import { hash53 } from '../../hash.js';
import { decodeFacts } from '../../ingest/payloads/index.js';
import { quarantineId, sourceOf } from '../../formats/keys.js';
import { received, resendKey, type IdentifiedEvent } from '../../summaries/event.js';
import type { QueuedMessage } from '../batch.js';
import { openEnvelope } from '../envelope.js';
import { deviceEvents } from './device-facts.js';

/** What one message of the facts queue or the overflow queue holds. */
export interface Contents {
  readonly message: QueuedMessage;
  readonly events: readonly IdentifiedEvent[];
  readonly refusals: readonly Quarantined[];
  /** Present if the events are only for some of the windows that they match. */
  readonly overflow?: OverflowMessage;
  /** Present if the events are a subscription's current values, which have yet to be read. */
  readonly start?: StartMessage;
}

export function contentsOf(config: Config, message: QueuedMessage): Contents {
  const body = parseObject(message.body);
  if (body?.kind === 'start') {
    return { message, events: [], refusals: [], start: unstamp(startFormat, body) };
  }
  if (body?.kind === 'overflow') {
    const overflow = unstamp(overflowFormat, body);
    return { message, events: overflow.events, refusals: [], overflow };
  }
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
    config.weir.payload,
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
