/** The ways that a record and its version travel together. */
import { deflateRawSync, deflateSync, inflateRawSync, inflateSync } from 'node:zlib';
import type * as z from 'zod';
import { Format, type Codec } from './format.js';

/**
 * A record that is stored just as it is used. Reading gives back the stored value and not the
 * schema's copy of it, so the order of its keys survives.
 */
export function checked<T>(schema: z.ZodType<T>): Codec<T, T> {
  return {
    read(stored) {
      schema.parse(stored);
      return stored as T;
    },
    write: (value) => value,
  };
}

/** Stores what `inner` writes as deflated JSON. */
export function deflatedJson<T>(inner: Codec<T>): Codec<T, Uint8Array> {
  return {
    read: (bytes) => inner.read(unpackJson(bytes)),
    write: (value) => packJson(inner.write(value)),
  };
}

/** For rows, which are many: it is quick, and unlike raw deflate it has a checksum. */
export function deflated<T>(schema: z.ZodType<T>): Codec<T, Uint8Array> {
  const codec = checked(schema);
  return {
    read: (bytes) => codec.read(JSON.parse(inflateSync(bytes as Uint8Array).toString())),
    write: (contents) => deflateSync(JSON.stringify(contents), { level: 3 }),
  };
}

/**
 * Deflated JSON. A write is billed by the kilobyte, and DynamoDB's own numbers cannot hold every
 * value that a sensor can send.
 */
export function packJson(value: unknown): Uint8Array {
  return deflateRawSync(JSON.stringify(value));
}

export function unpackJson(bytes: unknown): unknown {
  return JSON.parse(inflateRawSync(bytes as Uint8Array).toString());
}

/** The first version of a record that is stored as plain fields, as a message is. */
export function plainFormat<T>(name: string, schema: z.ZodType<T>): Format<T, T> {
  return Format.first(name, checked(schema));
}

/** The first version of a record that is stored as deflated JSON, as most items of a table are. */
export function packedFormat<T>(name: string, schema: z.ZodType<T>): Format<T, Uint8Array> {
  return Format.first(name, deflatedJson(checked(schema)));
}

/** A record as two attributes of a table's item. */
export interface Packed {
  readonly v: number;
  readonly data: Uint8Array;
}

export function pack<T>(format: Format<T, Uint8Array>, value: T): Packed {
  return { v: format.version, data: format.write(value) };
}

export function unpack<T>(format: Format<T>, { v, data }: Packed): T {
  return format.read(v, data);
}

/** A record as an object with `v` among its own fields: a message's body, or a flat item. */
export function stamp<T, Stored extends object>(
  format: Format<T, Stored>,
  value: T,
): Stored & { readonly v: number } {
  return { v: format.version, ...format.write(value) };
}

export function unstamp<T>(format: Format<T>, stored: object | undefined): T {
  const { v, ...fields } = (stored ?? {}) as { v?: unknown };
  return format.read(v, fields);
}

/**
 * JSON that SQS and SNS accept: they refuse U+FFFE and U+FFFF, which `stringify` leaves raw, and
 * some emulators refuse surrogate pairs.
 */
export function messageJson(body: object): string {
  return JSON.stringify(body).replace(
    /[\ud800-\udfff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16)}`,
  );
}

/** The fields of a message's body, or undefined if it is not a JSON object. */
export function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
