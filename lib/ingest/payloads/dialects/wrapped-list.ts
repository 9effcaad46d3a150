import { isList, isObject, isScalar, type JsonObject } from '../json/json.js';
import type { Dialect, DialectContext, Enclosed } from './dialect.js';

const LIST_KEYS = 'readings facts data records measurements samples items results rows feeds'.split(
  ' ',
);

/** The most characters of a wrapper's fields that each record inherits. It bounds memory use. */
const INHERITED_LENGTH = 1024;

type Field = [key: string, value: unknown];

/** Lists in a wrapper, such as `{ "device": "a", "readings": [...] }`. */
export const wrappedList: Dialect = {
  recognises: (json): json is JsonObject =>
    isObject(json) && LIST_KEYS.some((key) => hasList(json, key)),

  records(wrapper, context) {
    const { isVariableKey = () => false } = context;
    const all = LIST_KEYS.filter((key) => hasList(wrapper, key));
    // A list that a variable's path leads into, or that has no variable in it, is part of one reading.
    const keys = all.filter((key) => !isVariableKey(key) && mentions(wrapper[key], isVariableKey));
    if (keys.length === 0 && Object.keys(wrapper).some(isVariableKey)) return undefined;
    if (keys.length === 0) keys.push(all[0]);

    const around = Object.entries(wrapper).filter(([key]) => !keys.includes(key));
    const { inherited, own } = surroundings(around, keys[0], context);
    const records = keys.flatMap((key) => wrapper[key] as unknown[]);
    return [
      ...records.map((record) => ({ json: isObject(record) ? { ...inherited, ...record } : {} })),
      ...own,
    ];
  },
};

function hasList(json: JsonObject, key: string): boolean {
  return isList(json[key]) && json[key].some(isObject);
}

/** Whether a variable's name is anywhere in it, as a key or as text. */
function mentions(json: unknown, isVariableKey: (key: string) => boolean): boolean {
  if (isScalar(json)) return typeof json === 'string' && isVariableKey(json);
  return Object.entries(json as object).some(
    ([key, value]) => isVariableKey(key) || mentions(value, isVariableKey),
  );
}

/**
 * Sorts the fields around a list. Those such as the device apply to each record. A variable among
 * them, such as a battery's charge, was measured once, and so makes one reading of its own.
 */
export function surroundings(
  fields: readonly Field[],
  listKey: string,
  { isVariableKey = () => false }: DialectContext,
): { inherited: JsonObject; own: Enclosed[] } {
  // The list's key stays, as null. Otherwise a `unit` that is meant for it would go to a lone number beside it.
  const json = { [listKey]: null, ...Object.fromEntries(fields) };
  const own = fields.some(([key]) => isVariableKey(key)) ? [{ json, isPart: true }] : [];
  return { inherited: withinLimit(withoutVariables(fields, isVariableKey)), own };
}

/** An object such as `meta` may hold both a variable, at `meta.rssi`, and the device. */
function withoutVariables(
  fields: readonly Field[],
  isVariableKey: (key: string) => boolean,
  prefix = '',
): Field[] {
  return fields.flatMap(([key, value]): Field[] => {
    const inner = isObject(value) ? Object.entries(value) : [];
    const kept = withoutVariables(inner, isVariableKey, `${prefix}${key}.`);
    const isPruned =
      kept.length < inner.length || kept.some((field, i) => field[1] !== inner[i][1]);
    if (isPruned) return [[key, Object.fromEntries(kept)]];
    return isVariableKey(prefix + key) ? [] : [[key, value]];
  });
}

/** The shortest go first, so that a long text cannot crowd out the device or a unit. */
function withinLimit(fields: readonly Field[]): JsonObject {
  let remaining = INHERITED_LENGTH;
  const kept = fields
    // The wrapper's id is the batch's. Records that shared it would look like resends of each other.
    .filter(([key]) => key !== 'id')
    .map((field) => ({ field, length: JSON.stringify(field).length }))
    .sort((a, b) => a.length - b.length)
    .filter(({ length }) => (remaining -= length) >= 0);
  return Object.fromEntries(kept.map(({ field }) => field));
}
