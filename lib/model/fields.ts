/**
 * Schemas for the fields that many records have. A record that Weir stores is defined by its schema,
 * so changing one changes what is stored: see lib/formats/index.ts.
 */
import * as z from 'zod';
import type { Value } from './reading.js';

/** The type of what a schema accepts. */
export type Of<Schema> = Readonly<z.infer<Schema>>;

const isNumber = (stored: unknown): boolean => typeof stored === 'number';
const isValue = (stored: unknown): boolean =>
  stored === null || isNumber(stored) || typeof stored === 'string' || typeof stored === 'boolean';

export function list<T>(item: z.ZodType<T>): z.ZodType<readonly T[]> {
  return z.array(item);
}

export const text = z.string();
export const textOrNull = text.nullable();
export const number = z.number();
export const numberOrNull = number.nullable();
export const boolean = z.boolean();
export const bytes = z.custom<Uint8Array>((stored) => ArrayBuffer.isView(stored));

/** Any number. Unlike JSON, MessagePack keeps NaN and the infinities. */
export const float = z.custom<number>(isNumber);

/** A computed number in JSON, where one that overflowed has been written as null. */
export const computed = z.custom<number>((stored) => stored === null || isNumber(stored));

export const value = z.custom<Value>(isValue);
export const valuesByName = z.record(text, value);
export const unitsByName = z.record(text, text);

export const numberColumn = z.custom<readonly number[]>(
  (stored) => Array.isArray(stored) && stored.every(isNumber),
);

export const quality = z.enum(['suspect', 'bad']);
export const mark = z.object({ variable: text, quality, reason: text, withheld: boolean });
export const tags = z.record(text, text);
/** The band that a value should have been in. */
export const band = z.tuple([computed, computed]).readonly().nullable();

export const finding = mark
  .omit({ withheld: true })
  .extend({ value, expected: band, detail: text });
