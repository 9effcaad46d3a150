import * as z from 'zod';
import type { Annotation } from '../../model/annotation.js';
import { checked, deflatedJson } from '../encodings.js';
import { band, list, number, numberOrNull, quality, text, textOrNull, value } from '../fields.js';

const common = z.object({
  sequence: number,
  type: text,
  at: number,
  device: textOrNull,
  variable: textOrNull,
  from: number,
  to: numberOrNull,
  author: text,
  note: text,
  incident: text.optional(),
});

const releasedValue = z.object({
  key: text,
  variable: textOrNull,
  mark: z.object({ quality, reason: text }).optional(),
  value: value.optional(),
  unit: textOrNull.optional(),
});

const payloads = list(z.object({ id: text, reason: text }));

const annotation = z.discriminatedUnion('kind', [
  common.extend({
    kind: z.literal('flag'),
    quality: z.enum(['good', 'suspect', 'bad']),
    exceptBad: z.boolean().optional(),
  }),
  common.extend({
    kind: z.literal('correct'),
    scale: number,
    offset: number,
    drift: number,
    wraps: z.boolean().optional(),
    unit: text.optional(),
  }),
  common.extend({
    kind: z.literal('release'),
    reasons: list(text),
    spared: list(text).optional(),
    values: list(releasedValue),
    payloads,
  }),
  common.extend({
    kind: z.literal('hindsight'),
    variable: text,
    replaces: list(textOrNull),
    observeOnly: z.boolean().optional(),
    finding: z.object({ quality, reason: text, expected: band, detail: text }).nullable(),
  }),
  common.extend({ kind: z.literal('set'), setting: text, value: z.json(), deployed: z.json() }),
  common.extend({ kind: z.literal('model'), model: textOrNull, modelId: textOrNull }),
  common.extend({ kind: z.literal('apply'), application: text, modelId: text, stretches: number }),
  common.extend({
    kind: z.literal('taught'),
    application: text,
    sensors: list(
      z.object({ variable: text, firsts: list(number), lasts: list(number), details: list(text) }),
    ),
  }),
  common.extend({ kind: z.literal('undo'), undoes: number }),
  common.extend({ kind: z.literal('recovery'), ends: number }),
  common.extend({ kind: z.literal('erasure'), removes: list(number), payloads }),
]);

export const annotationV1 = deflatedJson(checked<Annotation>(annotation));
