/** Codecs from which the model's MessagePack records are put together. Each checks what it reads. */
import type { Codec } from '../format.js';

function primitive<T>(type: 'number' | 'string' | 'boolean'): Codec<T> {
  return {
    write: (value) => value,
    read(stored) {
      if (typeof stored !== type) throw new TypeError(`Expected a ${type}.`);
      return stored as T;
    },
  };
}

export const number = primitive<number>('number');
export const text = primitive<string>('string');
export const boolean = primitive<boolean>('boolean');

/** A value that is converted to another type to be stored. */
export function via<T, Stored>(
  codec: Codec<Stored>,
  to: (value: T) => Stored,
  from: (stored: Stored) => T,
): Codec<T> {
  return { write: (value) => codec.write(to(value)), read: (stored) => from(codec.read(stored)) };
}

function arrayIn(stored: unknown): unknown[] {
  if (!Array.isArray(stored)) throw new TypeError('Expected an array.');
  return stored;
}

export function list<T>(item: Codec<T>): Codec<T[]> {
  return {
    write: (values) => values.map((value) => item.write(value)),
    read: (stored) => arrayIn(stored).map((value) => item.read(value)),
  };
}

/** A list that its holder does not change. */
export function fixedList<T>(item: Codec<T>): Codec<readonly T[]> {
  return list(item);
}

export function nullable<T>(codec: Codec<T>): Codec<T | null> {
  return {
    write: (value) => (value === null ? null : codec.write(value)),
    read: (stored) => (stored === null ? null : codec.read(stored)),
  };
}

/** Fields are stored by position, so their order is part of the format and their names are not. */
export function record<T>(fields: { [Key in keyof T]: Codec<T[Key]> }): Codec<T> {
  const keys = Object.keys(fields) as (keyof T)[];
  return {
    write: (value) => keys.map((key) => fields[key].write(value[key])),
    read: (stored) =>
      Object.fromEntries(keys.map((key, i) => [key, fields[key].read(arrayIn(stored)[i])])) as T,
  };
}

/** Stored as two lists, so that no key, such as `__proto__`, is ever a property's name. */
export function map<Key, T>(key: Codec<Key>, values: Codec<T[]>): Codec<Map<Key, T>> {
  return via(
    record({ keys: list(key), values }),
    (entries) => ({ keys: [...entries.keys()], values: [...entries.values()] }),
    (stored) => new Map(stored.keys.map((own, i) => [own, stored.values[i]])),
  );
}

/** Single precision, little-endian: half the bytes, and ample for spreads and weights. */
export const singles: Codec<Float64Array> = {
  write(values) {
    const view = new DataView(new ArrayBuffer(4 * values.length));
    values.forEach((value, i) => view.setFloat32(4 * i, value, true));
    return new Uint8Array(view.buffer);
  },
  read(stored) {
    if (!ArrayBuffer.isView(stored)) throw new TypeError('Expected bytes.');
    const view = new DataView(stored.buffer, stored.byteOffset, stored.byteLength);
    return new Float64Array(stored.byteLength / 4).map((_, i) => view.getFloat32(4 * i, true));
  },
};

export const doubles: Codec<Float64Array> = via(
  list(number),
  (values) => [...values],
  (values) => Float64Array.from(values),
);
