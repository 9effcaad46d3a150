import type { Envelope } from '../model/envelope.js';
import { parseObject, unstamp } from '../formats/encodings.js';
import { envelopeFormat } from '../formats/index.js';
import type { QueuedMessage } from './batch.js';

/**
 * The envelope that a message holds. Anything else that was put on the queue is treated as a bare
 * payload, so it gets a verdict and is not retried.
 *
 * @throws NewerRecordError for a later format, which needs an upgrade and not a verdict.
 */
export function openEnvelope(message: QueuedMessage, kind: Envelope['kind']): Envelope {
  const fields = parseObject(message.body);
  const isEnvelope = fields?.kind === kind && typeof fields.v === 'number';
  const given: Partial<Envelope> = isEnvelope
    ? unstamp(envelopeFormat, fields)
    : { payload: Buffer.from(message.body).toString('base64') };
  const { id = message.id, topic = '', receivedAt = message.sentAt, payload } = given;
  const { partition, deviceType } = given;
  return { kind, partition, deviceType, id, topic, receivedAt, payload };
}
