/** Subscriptions, and the notifications that they lead to. */
import * as z from 'zod';
import { checked, deflatedJson } from '../encodings.js';
import { computed, list, number, numberOrNull, text } from '../fields.js';

const subscription = z.object({
  subscriber: text,
  id: text,
  entity: text,
  k: number,
  windowSize: number,
  ranking: z.enum(['diversity', 'recency', 'none']),
  maxWait: number,
  pinned: list(text),
  onlyChanges: z.boolean(),
  fromCurrent: z.boolean().optional(),
  destination: text,
  expiresAt: numberOrNull,
});

const subscriber = z.object({
  name: text,
  held: list(z.object({ origin: z.enum(['operator', 'mqtt']), at: number, subscription })),
  removed: list(z.object({ id: text, at: number })),
  followedUntil: number,
  started: list(text).optional(),
});

export const subscriberV1 = deflatedJson(checked(subscriber));
export const aliasV1 = deflatedJson(checked(z.object({ entity: text, name: text })));

/** How often one shard of the subscribers and aliases has changed. */
export const revisionV1 = checked(z.object({ revision: number }));

export const factValue = z.union([computed, text, z.boolean()]);

const summaryFact = z.object({
  subject: text,
  property: text,
  value: factValue,
  unit: text.optional(),
  time: text.optional(),
  publisher: text.optional(),
  min: computed.optional(),
  max: computed.optional(),
  count: number.optional(),
});

const notification = z.object({
  id: text,
  subscriber: text,
  subscription: text,
  entity: text,
  sequence: number,
  closedBy: z.enum(['count', 'time', 'size', 'end']),
  events: number,
  facts: list(summaryFact),
});

export const feedEntryV1 = deflatedJson(checked(notification));

export const delivery = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('summary'), destination: text, notification }),
  z.object({ kind: z.literal('timer'), subscription, entity: text, window: number, dueAt: number }),
]);

export const deliveryV1 = checked(delivery);
