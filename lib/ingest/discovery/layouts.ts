/** Finds the `payload` settings under which one topic's documents can be read. */
import { isMost } from '../../collections.js';
import { kindOf, textOf } from '../files/read/table/cells.js';
import { tasmota } from '../payloads/dialects/tasmota.js';
import { isList, isObject, valueAt, type JsonObject } from '../payloads/json/json.js';
import { NAME_KEYS } from '../payloads/samples/variable-finder.js';
import type { Sample } from '../payloads/samples/sample.js';
import { isQuantity, wordsIn } from './words.js';

/** How far down in a document its records are sought. */
const RECORDS_DEPTH = 3;

/** @param isCommonKey Other topics' documents have this key too, so it is no device's name. */
export function recordsPath(
  documents: readonly unknown[],
  isCommonKey: (key: string) => boolean,
): string | undefined {
  const objects = documents.filter(isObject);
  if (objects.length === 0 || objects.some((json) => tasmota.recognises(json))) return undefined;
  for (const path of ['', ...pathsIn(objects[0], RECORDS_DEPTH)]) {
    const contents = objects.map((json) => (path === '' ? json : valueAt(json, path)));
    if (isMost(contents, (list) => isList(list) && isMost(list, isRecord))) return path;
    const members = contents
      .filter(isObject)
      .flatMap((content) => Object.entries(content))
      .filter((entry): entry is [string, JsonObject] => isObject(entry[1]));
    if (areDevices(members) && (path !== '' || !members.some(([key]) => isCommonKey(key)))) {
      return path === '' ? '*' : `${path}.*`;
    }
  }
  return undefined;
}

function pathsIn(json: JsonObject, depth: number): string[] {
  return Object.entries(json).flatMap(([key, value]) => {
    if (isList(value)) return [key];
    if (!isObject(value)) return [];
    return [key, ...(depth > 1 ? pathsIn(value, depth - 1) : []).map((path) => `${key}.${path}`)];
  });
}

/** A record says whose it is, or when. Without that, a list such as three phases is one reading's. */
function isRecord(json: unknown): boolean {
  if (!isObject(json)) return false;
  const isLabel = ([key, value]: [string, unknown]): boolean =>
    typeof value === 'string' || /^(id|ts|time|timestamp)$/.test(wordsIn(key).at(-1) ?? '');
  return Object.keys(json).length > 1 && Object.entries(json).some(isLabel);
}

/** Devices have the same fields, under keys that are numbered and are not themselves quantities. */
function areDevices(members: readonly [key: string, fields: JsonObject][]): boolean {
  const keys = [...new Set(members.map(([key]) => key))];
  if (keys.length < 2 || keys.some((key) => isQuantity(key) || /^(l|phase_?)\d$/i.test(key))) {
    return false;
  }
  const first = Object.keys(members[0][1]);
  const isAlike = isMost(members.slice(1), ([, fields]) => isMost(first, (key) => key in fields));
  return (
    isAlike &&
    !first.includes('value') &&
    (first.some(isQuantity) || isMost(keys, (key) => /\d/.test(key)))
  );
}

const VALUE = /(^|\.)(value|val|v|reading)$/i;
const NAME = new RegExp(
  `(^|\\.)(${[...NAME_KEYS, 'parameter', 'param', 'tag', 'n'].join('|')})$`,
  'i',
);

/** For samples with one value each: where it is, and where its variable is named, if anywhere. */
export function namedValuePaths(
  samples: readonly Sample[],
): { variable?: string; value: string } | undefined {
  const paths = [...samples[0].fields.keys()].filter((path) =>
    isMost(samples, ({ fields }) => fields.has(path)),
  );
  const values = paths.filter((path) => VALUE.test(path));
  const isMeasured = (path: string): boolean =>
    isQuantity(path) && kindOf(samples[0].fields.get(path)) === 'number';
  const names = paths.filter(
    (path) => NAME.test(path) && kindOf(samples[0].fields.get(path)) === 'text',
  );
  const certain = names.find((path) =>
    samples.some(({ fields }) => isQuantity(textOf(fields.get(path)))),
  );
  if (values.length !== 1 || (!certain && paths.some(isMeasured))) return undefined;
  return { variable: certain ?? names.at(0), value: values[0] };
}
