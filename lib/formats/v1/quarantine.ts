import * as z from 'zod';
import type { Quarantined } from '../../model/quarantined.js';
import { checked, deflatedJson } from '../encodings.js';
import { number, numberOrNull, text, textOrNull } from '../fields.js';

/** An earlier release's entry has more fields, which the migration reads. */
const quarantined = z.object({
  id: text,
  kind: z.enum(['reading', 'value', 'fact']),
  verdict: z.enum(['rejected', 'invalid']),
  score: numberOrNull,
  reason: text,
  detail: text,
  topic: text,
  home: textOrNull,
  device: textOrNull,
  time: number,
  receivedAt: number,
  payload: text.optional(),
});

export const quarantinedV1 = deflatedJson(checked<Quarantined>(quarantined));
