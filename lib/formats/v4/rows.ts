/** Rows, and readings on their way to users. Both are queued as deflated JSON, in which their names take little room. */
import { deflateSync, inflateSync } from 'node:zlib';
import * as z from 'zod';
import type { DeviceFactsMessage, StoreMessage } from '../../model/messages.js';
import type { Row } from '../../model/row.js';
import type { OutgoingReading } from '../../model/stored-reading.js';
import { checked } from '../encodings.js';
import {
  band,
  list,
  mark,
  number,
  numberOrNull,
  tags,
  text,
  textOrNull,
  unitsByName,
  value,
} from '../fields.js';
import type { Codec, NextVersion } from '../format.js';

export const reading = z.object({
  key: text,
  device: textOrNull,
  time: number,
  receivedAt: number,
  index: number,
  partition: text,
  id: text.optional(),
  tags: tags.optional(),
  score: numberOrNull,
  values: z.record(text, value),
  units: unitsByName.optional(),
});

const finding = mark.extend({
  expected: band.optional(),
  detail: text.optional(),
  sent: value.optional(),
});

const row: z.ZodType<Row> = reading.extend({
  knownAs: text.optional(),
  topic: text,
  home: textOrNull,
  findings: list(finding).optional(),
  objection: z
    .object({
      reason: text,
      detail: text,
      rejects: z.boolean(),
      wasUnreadable: z.boolean().optional(),
      keptDays: number.optional(),
    })
    .optional(),
  keptDays: number.optional(),
});

const outgoing: z.ZodType<OutgoingReading> = reading.extend({
  flag: textOrNull,
  marks: list(mark).optional(),
  corrected: list(text).optional(),
  amends: text.optional(),
  revision: number.optional(),
});

export const health = z.object({
  source: text,
  device: text,
  time: number,
  receivedAt: number,
  refusedInARow: number,
  incidents: number.optional(),
  alarms: text.optional(),
  reason: textOrNull,
});

/** Unlike raw deflate, this has a checksum. */
export function deflated<T>(schema: z.ZodType<T>): Codec<T, Uint8Array> {
  const codec = checked(schema);
  return {
    read: (bytes) => codec.read(JSON.parse(inflateSync(bytes as Uint8Array).toString())),
    write: (contents) => deflateSync(JSON.stringify(contents), { level: 3 }),
  };
}

export const rowsV1 = deflated(list(row));

/** A message whose `header` is plain, so that a dead letter can be routed without being read. */
function packedMessage<Header extends object, Contents>(
  header: z.ZodType<Header>,
  contents: z.ZodType<Contents>,
): Codec<Header & Contents, object> {
  const codec = deflated(contents);
  return {
    read: (stored) => ({
      ...header.parse(stored),
      ...codec.read(Buffer.from((stored as { data: string }).data, 'base64')),
    }),
    write: (message) => ({
      ...header.parse(message),
      data: Buffer.from(codec.write(message)).toString('base64'),
    }),
  };
}

export const storeMessageV4: NextVersion<StoreMessage, StoreMessage, object> = {
  ...packedMessage(
    z.object({ kind: z.literal('store'), deviceType: text.optional(), partition: text }),
    z.object({ rows: list(row), changes: list(outgoing), health: list(health) }),
  ),
  upgrade: (message) => message,
};

export const deviceFactsV4: NextVersion<DeviceFactsMessage, DeviceFactsMessage, object> = {
  ...packedMessage(
    z.object({ kind: z.literal('device-facts'), deviceType: text.optional() }),
    z.object({ readings: list(outgoing), health: list(health) }),
  ),
  upgrade: (message) => message,
};
