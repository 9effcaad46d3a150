/** The ways that a record and its version travel together. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type * as z from 'zod';
import type { Codec, Format } from './format.js';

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
