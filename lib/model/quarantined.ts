import * as z from 'zod';
import * as is from './fields.js';
import type { Mark } from './mark.js';

/** A refused reading or fact, or a withheld value, with all that is needed to see why and to release it. */
export const quarantinedSchema = z.object({
  /** Ids sort by receive time. */
  id: is.text,
  kind: z.enum(['reading', 'value', 'fact']),
  /** `rejected` is well formed but does not fit; `invalid` cannot be read. */
  verdict: z.enum(['rejected', 'invalid']),
  score: is.numberOrNull,
  reason: is.text,
  detail: is.text,
  findings: is.list(is.finding).optional(),
  topic: is.text,
  /** The partition that the reading was sent to. */
  home: is.textOrNull,
  /** For a fact, its publisher. */
  device: is.textOrNull,
  /** By the device's clock, or the receive time where it sent none. */
  time: is.number,
  receivedAt: is.number,
  /** The sender's own id for the reading. */
  readingId: is.text.optional(),
  tags: is.tags.optional(),
  /** For a withheld value. */
  variable: is.text.optional(),
  /** By variable, where the input could be read. A withheld value stands alone. */
  values: is.valuesByName.optional(),
  /** The bytes in base64, where it could not. */
  payload: is.text.optional(),
});
export type Quarantined = is.Of<typeof quarantinedSchema>;

export function marksIn({ kind, findings = [] }: Quarantined): Mark[] {
  const withheld = kind === 'value';
  return findings.map(({ variable, quality, reason }) => ({ variable, quality, reason, withheld }));
}
