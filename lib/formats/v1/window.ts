import * as z from 'zod';
import { checked, deflatedJson } from '../encodings.js';
import { computed, list, number, numberColumn, numberOrNull, text } from '../fields.js';
import { delivery, factValue } from './subscriptions.js';

const fact = z.object({
  subject: text,
  property: text,
  value: factValue,
  kind: z.enum(['scalar', 'member', 'iri', 'text']),
  unit: text.optional(),
  time: numberOrNull,
  id: text.optional(),
  publisher: text,
});

export const factEvent = z.object({ fact, at: number, order: number, receivedAt: numberOrNull });

const fusedFact = z.object({
  event: factEvent,
  count: number,
  range: z.tuple([computed, computed]).readonly().nullable(),
  changed: z.boolean(),
});

const state = z.object({
  closed: number,
  notified: number,
  openedAt: numberOrNull,
  entries: list(fusedFact),
  latest: list(z.tuple([number, z.tuple([number, number, number]).readonly()]).readonly()),
  digests: z.tuple([number, number]).readonly().nullable(),
});

const fingerprints = numberColumn.readonly();

const stored = z.object({
  state: state.optional(),
  outbox: list(delivery),
  marks: fingerprints,
  newest: number,
  archivedUntil: number,
});

type WindowV1 = Omit<z.infer<typeof stored>, 'marks'> & { fingerprints: readonly number[] };

/** This version stores `fingerprints` as `marks`, and each message of the outbox with its `v`. */
export const windowV1 = deflatedJson<WindowV1>({
  read(json) {
    const { marks, outbox, ...fields } = checked(stored).read(json);
    return { ...fields, outbox: outbox.map(withoutVersion), fingerprints: marks };
  },
  write: ({ fingerprints: marks, outbox, ...fields }) => ({
    ...fields,
    outbox: outbox.map((message) => ({ v: 1, ...message })),
    marks,
  }),
});

export const fingerprintsV1 = deflatedJson(checked(fingerprints));

function withoutVersion<T extends object>(message: T & { v?: number }): T {
  delete message.v;
  return message;
}
