import { isList, isObject, valueAt, type JsonObject } from '../json/json.js';
import type { Dialect } from './dialect.js';
import { surroundings } from './wrapped-list.js';

/**
 * The readings at `payload.records`: a list, or with a last step of `*` an object whose keys are the
 * devices. A message that has nothing there is read as it is.
 */
export function recordsAt(setting: string): Dialect {
  const isKeyed = /(^|\.)\*$/.test(setting);
  const path = isKeyed ? setting.replace(/\.?\*$/, '') : setting;
  const contentOf = (json: JsonObject): unknown => (path === '' ? json : valueAt(json, path));

  /** The fields of the message, and of the object that holds the records, apart from the records. */
  function fieldsAround(json: JsonObject): [string, unknown][] {
    const steps = Object.hasOwn(json, path) ? [path] : path.split(/[.[]/);
    const parent = valueAt(json, steps.slice(0, -1).join('.'));
    const content = contentOf(json);
    const layers = [
      path === '' ? [] : Object.entries(json).filter(([key]) => key !== steps[0]),
      isObject(parent) ? Object.entries(parent).filter(([key]) => key !== steps.at(-1)) : [],
      isKeyed ? Object.entries(content as JsonObject).filter(([, value]) => !isObject(value)) : [],
    ];
    return layers.flat();
  }

  return {
    recognises(json): json is JsonObject {
      const content = isObject(json) && contentOf(json);
      if (isKeyed) return isObject(content) && Object.values(content).some(isObject);
      return isObject(content) || isList(content);
    },

    records(json, context) {
      const { inherited, own } = surroundings(fieldsAround(json), setting, context);
      const content = contentOf(json);
      // The quarantine keeps each record in a message of the same form, so it can be read again.
      const alone = (part: object): JsonObject =>
        path === '' ? { ...inherited, ...part } : { ...inherited, [path]: part };
      const records = isKeyed
        ? Object.entries(content as JsonObject).flatMap(([device, record]) =>
            isObject(record)
              ? { json: { ...inherited, ...record }, device, excerpt: alone({ [device]: record }) }
              : [],
          )
        : (isList(content) ? content : [content]).map((record) => ({
            json: isObject(record) ? { ...inherited, ...record } : {},
            excerpt: alone([record]),
          }));
      return [...records, ...own];
    },
  };
}
