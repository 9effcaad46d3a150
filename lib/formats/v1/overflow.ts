import * as z from 'zod';
import { checked } from '../encodings.js';
import { list, number, text } from '../fields.js';
import { factEvent } from './window.js';

export const overflowV1 = checked(
  z.object({
    kind: z.literal('overflow'),
    hops: number,
    subscriber: text,
    subscriptions: list(text),
    entities: list(text),
    events: list(z.object({ event: factEvent, receivedAt: number, fingerprint: number })),
  }),
);

export const startV1 = checked(
  z.object({
    kind: z.literal('start'),
    subscriber: text,
    id: text,
    at: number,
    part: z.object({ type: text, devices: list(text) }).optional(),
  }),
);
