import { checkVersion } from '../aws/format.js';
import { FORMAT_VERSION, type Envelope } from '../aws/messages.js';
import { LIMITS } from '../limits.js';
import type { QueuedMessage } from './batch.js';

/**
 * The envelope that a message holds. Anything else that was put on the queue is treated as a bare
 * payload, so it gets a verdict and is not retried.
 *
 * @throws WeirError for a later format, which is a matter for an upgrade and not for a verdict.
 */
export function openEnvelope(message: QueuedMessage, kind: Envelope['kind']): Envelope {
  const bare: Envelope = {
    v: FORMAT_VERSION,
    kind,
    id: message.id,
    topic: '',
    receivedAt: message.sentAt,
    payload: Buffer.from(message.body).toString('base64'),
  };
  const fields = parseObject(message.body);
  if (fields?.kind !== kind || typeof fields.v !== 'number') return bare;

  checkVersion(fields.v, 'A queued message');
  const { id, topic, receivedAt, partition, payload } = fields;
  return {
    ...bare,
    ...(typeof id === 'string' && { id }),
    ...(typeof topic === 'string' && { topic }),
    ...(typeof partition === 'string' && { partition }),
    ...(Number.isSafeInteger(receivedAt) && { receivedAt: receivedAt as number }),
    payload: typeof payload === 'string' ? payload : undefined,
  };
}

/**
 * A payload that went round IoT Core can be too large for the quarantine. It is cut to one byte
 * over the limit, so it is still refused for its size.
 */
export function payloadOf(envelope: Pick<Envelope, 'payload'>): Uint8Array {
  return Buffer.from(envelope.payload ?? '', 'base64').subarray(0, LIMITS.payloadBytes + 1);
}

export function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
