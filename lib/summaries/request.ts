import * as z from 'zod';
import { describeIssues } from '../config/problems.js';
import {
  defaultId,
  subscriptionIdSchema,
  subscriptionSchema,
  type SubscriptionInput,
  type Subscription,
} from '../config/summaries.js';
import { DAY, iso, SECOND } from '../time.js';
import { SUMMARY_LIMITS } from '../limits.js';
import { SubscriptionError } from './subscriber.js';
import { DESTINATIONS } from '../config/subscription.js';

/** A subscription as it is asked for at run time. `expiresIn` is in seconds. */
export type SubscriptionRequest = SubscriptionInput & { readonly expiresIn?: number };

/**
 * What a subscriber publishes. With a `requestId`, success is answered as well as refusal. Facts
 * that are published before the answer may be missed.
 */
export type Request = { readonly requestId?: string } & (
  | { readonly action: 'subscribe'; readonly subscription: Subscription }
  | { readonly action: 'unsubscribe'; readonly id: string }
  | { readonly action: 'refuse'; readonly error: string }
);

/** The most bytes in a request: enough for the largest subscription with generous white space. */
const REQUEST_BYTES = 4 * SUMMARY_LIMITS.subscriptionBytes;

const lifetimeSchema = z.looseObject({
  expiresIn: z
    .int()
    .min(1)
    .max((3650 * DAY) / SECOND)
    .optional(),
});

const headerSchema = z.looseObject({
  action: z.enum(['subscribe', 'unsubscribe']).default('subscribe'),
  requestId: z.string().max(128).optional(),
});

const removalSchema = z.looseObject({
  id: subscriptionIdSchema.optional(),
  entity: z.string().trim().min(1).optional(),
});

/** @throws SubscriptionError listing the mistakes by field. */
export function parseSubscription(request: unknown, now: number): Subscription {
  const { expiresIn, ...terms } = check(lifetimeSchema, request);
  if (expiresIn !== undefined) {
    if (terms.expiresAt !== undefined) {
      throw new SubscriptionError('expiresIn: give this or expiresAt, not both');
    }
    terms.expiresAt = iso(now + expiresIn * SECOND);
  }
  return check(subscriptionSchema, terms);
}

/** Reads what `subscriber` published. It never throws. */
export function readRequest(subscriber: string, payload: Uint8Array, receivedAt: number): Request {
  let requestId: string | undefined;
  try {
    const body = parseJson(payload);
    requestId = headerSchema.pick({ requestId: true }).safeParse(body).data?.requestId;
    const { action, ...terms } = check(headerSchema, body);
    delete terms.requestId;

    if ((terms.subscriber ?? subscriber) !== subscriber) {
      throw new SubscriptionError('subscriber: is the last level of the topic, and no other');
    }
    if (action === 'unsubscribe') return { action, requestId, id: removalId(terms) };
    if ((terms.destination ?? DESTINATIONS.mqtt) !== DESTINATIONS.mqtt) {
      throw new SubscriptionError("destination: over MQTT, it is always the subscriber's topic");
    }
    const subscription = parseSubscription({ ...terms, subscriber }, receivedAt);
    return { action, requestId, subscription };
  } catch (error) {
    if (!(error instanceof SubscriptionError)) throw error;
    return { action: 'refuse', requestId, error: error.message };
  }
}

function removalId(terms: unknown): string {
  const { id, entity } = check(removalSchema, terms);
  if (id !== undefined) return id;
  if (entity !== undefined) return defaultId(entity);
  throw new SubscriptionError('id: give this or entity, to say which subscription ends');
}

function parseJson(payload: Uint8Array): unknown {
  if (payload.length > REQUEST_BYTES) {
    throw new SubscriptionError(`A request must have at most ${REQUEST_BYTES} bytes.`);
  }
  try {
    // Firmware often sends a C string with its terminator.
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(payload).replace(/\0$/, ''));
  } catch {
    throw new SubscriptionError('A request must be JSON, such as {"entity": "pump-7", "k": 5}.');
  }
}

function check<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw new SubscriptionError(describeIssues(parsed.error.issues).join('; '));
}
