import { isList, isObject, type JsonObject } from '../json/json.js';
import type { Dialect } from './dialect.js';

const LIST_KEYS = 'readings facts data records measurements samples items results rows feeds'.split(
  ' ',
);

/** The most characters of a wrapper's fields that each record inherits. It bounds memory use. */
const INHERITED_LENGTH = 1024;

/** A list in a wrapper, such as `{ "device": "a", "readings": [...] }`. */
export const wrappedList: Dialect = {
  recognises: (json): json is JsonObject => isObject(json) && listKey(json) !== undefined,

  records(wrapper, { isVariableKey }) {
    // An object with a variable of its own is a reading that happens to hold a list.
    if (Object.keys(wrapper).some((key) => isVariableKey?.(key))) return undefined;
    const key = listKey(wrapper) as string;
    const inherited = inheritedFields(Object.entries(wrapper).filter(([name]) => name !== key));
    return (wrapper[key] as unknown[]).map((record) => ({
      json: isObject(record) ? { ...inherited, ...record } : {},
    }));
  },
};

function listKey(json: JsonObject): string | undefined {
  return LIST_KEYS.find((key) => isList(json[key]) && json[key].some(isObject));
}

/** The wrapper's fields that apply to each record, such as its device. */
export function inheritedFields(fields: readonly [string, unknown][]): JsonObject {
  const inherited: [string, unknown][] = [];
  let remaining = INHERITED_LENGTH;
  for (const field of fields) {
    // The wrapper's id is the batch's. Records that shared it would look like resends of each other.
    if (field[0] === 'id') continue;
    const { length } = JSON.stringify(field);
    if (length > remaining) continue;
    remaining -= length;
    inherited.push(field);
  }
  return Object.fromEntries(inherited);
}
