/** Schemas for the compact forms in which the model is stored. Zod decodes, checks and encodes them. */
import * as z from 'zod';
import { float } from '../../model/fields.js';
import type { Codec } from '../format.js';

/** Any number. Zod is several times quicker with its own schema, which takes only finite ones. */
export const number = z.number().or(float);

export function codecOf<T>(schema: z.ZodType<T>): Codec<T> {
  return { read: (stored) => schema.decode(stored), write: (value) => schema.encode(value) };
}

/** A value that is converted to another type to be stored. */
export function via<T, Stored>(
  schema: z.ZodType<Stored>,
  encode: (value: T) => Stored,
  decode: (stored: Stored) => T,
): z.ZodType<T> {
  return z.codec(schema, z.any(), { encode, decode });
}

/** Fields are stored by position, so their order is part of the format and their names are not. */
export function record<T>(fields: { [Key in keyof T]: z.ZodType<T[Key]> }): z.ZodType<T> {
  const keys = Object.keys(fields) as (keyof T)[];
  return via<T, unknown[]>(
    z.tuple(Object.values(fields) as [z.ZodType]),
    (value) => keys.map((key) => value[key]),
    (stored) => Object.fromEntries(keys.map((key, i) => [key, stored[i]])) as T,
  );
}

/** Stored as two lists, so that no key, such as `__proto__`, is ever a property's name. */
export function map<Key, T>(key: z.ZodType<Key>, values: z.ZodType<T[]>): z.ZodType<Map<Key, T>> {
  return via(
    record({ keys: z.array(key), values }),
    (entries) => ({ keys: [...entries.keys()], values: [...entries.values()] }),
    (stored) => new Map(stored.keys.map((own, i) => [own, stored.values[i]])),
  );
}

/** Single precision: half the bytes, and ample for spreads and weights. Every processor that Lambda has is little-endian. */
export const singles = via<Float64Array, Uint8Array>(
  z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored)),
  (values) => new Uint8Array(new Float32Array(values).buffer),
  (bytes) => new Float64Array(new Float32Array(new Uint8Array(bytes).buffer)),
);
