import * as z from 'zod';
import { checked, deflatedJson } from '../encodings.js';
import { list, number, numberOrNull, text, textOrNull, valuesByName } from '../fields.js';

const accepted = z.object({
  verdict: z.literal('accepted'),
  partition: text,
  score: numberOrNull,
  reason: textOrNull,
  detail: textOrNull,
});

const quarantined = z.object({
  id: text,
  kind: z.enum(['reading', 'fact']),
  verdict: z.enum(['rejected', 'invalid']),
  score: numberOrNull,
  reason: text,
  detail: text,
  topic: text,
  home: textOrNull,
  device: textOrNull,
  time: number,
  receivedAt: number,
  readingId: text.optional(),
  values: valuesByName.optional(),
  payload: text.optional(),
  release: z.object({ verdicts: list(accepted), done: z.boolean() }).optional(),
});

export const quarantinedV1 = deflatedJson(checked(quarantined));
