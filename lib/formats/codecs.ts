/** The codecs of the records that are not stored just as they are used. */
import * as z from 'zod';
import type { Birth } from '../ingest/payloads/formats/births.js';
import type { Envelope } from '../model/envelope.js';
import * as is from '../model/fields.js';
import { windowSchema, type StoredWindow } from '../summaries/messages.js';
import { checked, deflated, deflatedJson } from './encodings.js';
import type { Codec, NextVersion } from './format.js';

const textIfAny = is.text.optional().catch(undefined);

/** A field of the wrong type counts as missing, so that the payload still gets its verdict. */
const envelope = z.object({
  kind: z.enum(['readings', 'facts', 'subscribe']).optional(),
  partition: textIfAny,
  /** What an IoT rule calls `partition`. */
  partitionName: textIfAny,
  deviceType: textIfAny,
  id: textIfAny,
  topic: textIfAny,
  receivedAt: z.int().optional().catch(undefined),
  payload: textIfAny,
});

/** Anyone with access can send an envelope, so any of its fields may be missing. */
export const envelopeCodec: Codec<Partial<Envelope>, object> = {
  read(stored) {
    const { partitionName, ...fields } = envelope.parse(stored);
    return partitionName === undefined ? fields : { ...fields, partition: partitionName };
  },
  write: (fields) => fields,
};

/**
 * A message of rows or readings, which are deflated since their names repeat. Its kind, device type
 * and partition are plain too, so that a dead letter can be routed without being read.
 */
export function packedMessage<T extends { kind: string; deviceType?: string; partition?: string }>(
  schema: z.ZodType<T>,
): NextVersion<T, T, object> {
  const codec = deflated(schema);
  return {
    read: (stored) => codec.read(Buffer.from((stored as { data: string }).data, 'base64')),
    write(message) {
      const { kind, deviceType, partition } = message;
      const data = Buffer.from(codec.write(message)).toString('base64');
      return { kind, deviceType, partition, data };
    },
    upgrade: (message) => message,
  };
}

const birth = z.object({
  sender: is.text,
  time: is.number,
  receivedAt: is.number,
  payload: is.text.transform((base64) => Buffer.from(base64, 'base64')),
});

export const birthCodec = deflatedJson<Birth>({
  read: (stored) => birth.parse(stored),
  write: (value) => ({ ...value, payload: Buffer.from(value.payload).toString('base64') }),
});

/** `fingerprints` is stored under the name `marks`, and each message of the outbox with its `v`. */
export const windowCodec = deflatedJson<StoredWindow>({
  read(stored) {
    const { marks, ...fields } = stored as { marks: unknown; outbox: { v?: number }[] };
    for (const message of fields.outbox) delete message.v;
    return checked(windowSchema).read({ ...fields, fingerprints: marks });
  },
  write: ({ fingerprints: marks, outbox, ...fields }) => ({
    ...fields,
    outbox: outbox.map((message) => ({ v: 1, ...message })),
    marks,
  }),
});
