import { decode, encode } from '@msgpack/msgpack';
import * as z from 'zod';
import type { Checkpoint, Outbox } from '../checkpoint.js';
import { isShard, type Item, type ShardMessage } from '../parcel.js';
import {
  band,
  float,
  list,
  number,
  quality,
  text,
  textOrNull,
  value,
} from '../../../model/fields.js';
import type { Codec } from '../../../formats/format.js';
import { readingFields as reading } from '../../../model/row.js';
import { deflated } from '../../../formats/encodings.js';

const bytes = z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored));

const sent = { topic: text, home: textOrNull, isTimed: z.boolean() };

const finding = z.object({
  variable: text,
  quality,
  reason: text,
  value,
  expected: band,
  detail: text,
});

const sentReading = reading
  .omit({ partition: true, score: true })
  .extend({ ...sent, given: list(finding).optional(), isWatched: z.boolean().optional() });

const sentPayload = reading
  .pick({ device: true, time: true, receivedAt: true, index: true, score: true })
  .extend({
    ...{ ...sent, id: text, reason: text, detail: text, payload: text },
    kind: z.literal('reading'),
    verdict: z.literal('invalid'),
  });

export const itemsV1: Codec<readonly Item[], Uint8Array> = deflated(
  list<Item>(z.union([sentReading, sentPayload])),
);

const label = z.object({
  earliest: number,
  receivedFrom: number,
  readings: number,
  payloads: number,
  isWatched: z.boolean().optional(),
  v: number,
});

const message = z.object({
  kind: z.literal('shard'),
  deviceType: text.optional(),
  shard: text.refine(isShard),
  parcel: label.extend({ data: text.transform((own) => Buffer.from(own, 'base64')) }).optional(),
  ignored: number.optional(),
  sortedUntil: number.optional(),
});

export const shardMessageV1: Codec<ShardMessage, object> = {
  read: (stored) => message.parse(stored),
  write: ({ parcel, ...rest }) => ({
    ...rest,
    parcel: parcel && { ...parcel, data: Buffer.from(parcel.data).toString('base64') },
  }),
};

const checkpoint = z.object({
  revision: number,
  writtenAt: number,
  // Names and the outbox are JSON, which keeps half a surrogate pair and any key.
  names: text,
  devices: list(z.tuple([float, number, number, bytes])),
  held: list(label.extend({ sortedAt: number, data: bytes })),
  taken: list(text),
  recent: list(z.tuple([number, bytes])),
  outbox: text,
  learned: list(bytes),
  hasUnwatched: z.boolean().optional(),
  split: z.object({ bits: number, isDone: z.boolean() }).optional(),
});

export const checkpointV1: Codec<Checkpoint, Uint8Array> = {
  read(stored) {
    const { names, devices, recent, outbox, learned, ...rest } = checkpoint.parse(
      decode(stored as Uint8Array),
    );
    const [inOrder, sending] = [JSON.parse(names) as string[], JSON.parse(outbox) as Outbox];
    return {
      ...rest,
      devices: new Map(
        devices.map(([dueAt, expiresAt, v, data], i) => [
          inOrder[i],
          { dueAt, expiresAt, v, data },
        ]),
      ),
      recent: recent.map(([until, own]) => ({
        until,
        values: new Float64Array(new Uint8Array(own).buffer),
      })),
      outbox: { ...sending, delta: sending.delta && { ...sending.delta, learned } },
    };
  },
  write({ devices, recent, outbox, ...rest }) {
    const { delta } = outbox;
    const stored: z.infer<typeof checkpoint> = {
      ...rest,
      names: JSON.stringify([...devices.keys()]),
      devices: [...devices.values()].map(({ dueAt, expiresAt, v, data }) => [
        dueAt,
        expiresAt,
        v,
        data,
      ]),
      recent: recent.map(({ until, values }) => [until, new Uint8Array(values.buffer)]),
      outbox: JSON.stringify({ ...outbox, delta: delta && { update: delta.update } }),
      learned: delta?.learned ?? [],
    };
    return encode(stored, { ignoreUndefined: true });
  },
};
