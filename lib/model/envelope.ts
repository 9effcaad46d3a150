import { LIMITS } from '../limits.js';
import type { Message } from './message.js';

/**
 * One MQTT publication as an IoT rule wraps it. The payload is base64, so that broken JSON reaches
 * a function and is quarantined, where the rule would drop it.
 */
export interface Envelope {
  readonly kind: 'readings' | 'facts' | 'subscribe';
  /** For readings: the partition whose inbox this is. */
  readonly partition?: string;
  /** That partition's device type, unless it is `readings`. It outlasts the partition's removal. */
  readonly deviceType?: string;
  /** Unique to the publication, and the same on every redelivery. */
  readonly id: string;
  readonly topic: string;
  /** When the broker received it, in milliseconds since 1970. */
  readonly receivedAt: number;
  readonly payload?: string;
}

/**
 * The payload's bytes. One that was put straight on a queue, and so escaped IoT Core's size limit,
 * can be too large for the quarantine. It is cut to one byte over the limit, so that it fits and is
 * still refused for its size.
 */
export function payloadOf(envelope: Pick<Envelope, 'payload'>): Uint8Array {
  return Buffer.from(envelope.payload ?? '', 'base64').subarray(0, LIMITS.payloadBytes + 1);
}

/** The MQTT message that an envelope wraps. */
export function messageIn(envelope: Pick<Envelope, 'payload' | 'topic' | 'receivedAt'>): Message {
  return { payload: payloadOf(envelope), topic: envelope.topic, receivedAt: envelope.receivedAt };
}
