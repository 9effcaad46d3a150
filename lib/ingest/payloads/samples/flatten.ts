import { isList, isObject, isScalar, type JsonObject } from '../json/json.js';
import { withUnit } from '../values/quantity.js';
import { isKnownUnit } from '../../../model/units/convert.js';

/** Where a message with one value may have its unit, likeliest first. */
export const UNIT_KEYS = ['unit', 'units', 'unitCode', 'uom', 'unit_of_measurement'];

/** Lists the values in `json` by path, each with its unit if it has one. */
export function flatten(json: JsonObject): Map<string, unknown> {
  const fields = new Map<string, unknown>();

  function add(path: string, value: unknown, unit: unknown, shared: unknown): void {
    if (isScalar(value)) {
      fields.set(path, withUnit(value, unit, shared));
    } else if (isList(value)) {
      value.forEach((item, index) => add(`${path}[${index}]`, item, unit, shared));
    } else if (isObject(value) && isQuantity(value)) {
      add(path, value.value, value.unit ?? value.units ?? value.unitCode ?? unit, shared);
    } else if (isObject(value)) {
      addAll(`${path}.`, value, shared);
    }
  }

  function addAll(prefix: string, object: JsonObject, inherited: unknown): void {
    const keys = Object.keys(object);
    const units = keys.some(mayNameUnit) ? unitsIn(object) : undefined;
    const shared = units?.shared ?? inherited;
    for (const key of keys) {
      if (!units?.keys.has(key)) add(prefix + key, object[key], units?.byKey.get(key), shared);
    }
  }

  addAll('', json, undefined);
  return fields;
}

function isQuantity(object: JsonObject): boolean {
  if (!('value' in object)) return false;
  return (
    ['unit', 'units', 'unitCode'].some((key) => key in object) || Object.keys(object).length === 1
  );
}

/** A quick test that spares most objects the search of `unitsIn`. */
function mayNameUnit(key: string): boolean {
  return key.endsWith('nit') || key === 'units';
}

/** Units written beside their values: `speed_unit`, `units: { speed }`, or one `unit` for all. */
function unitsIn(object: JsonObject): {
  byKey: Map<string, unknown>;
  shared: unknown;
  /** The keys that hold units, and so are no fields. */
  keys: Set<string>;
} {
  const byKey = new Map(isObject(object.units) ? Object.entries(object.units) : []);
  const keys = new Set(byKey.size > 0 ? ['units'] : []);
  for (const key of Object.keys(object)) {
    const owner = /^(.+)(?:_unit|Unit)$/.exec(key)?.[1];
    if (owner === undefined || !Object.hasOwn(object, owner)) continue;
    byKey.set(owner, object[key]);
    keys.add(key);
  }
  if (typeof object.unit !== 'string' || !isKnownUnit(object.unit)) {
    return { byKey, shared: undefined, keys };
  }
  keys.add('unit');
  // Beside a single number, the unit can only be that number's.
  const numeric = Object.keys(object).filter(
    (key) => (typeof object[key] === 'number' || object[key] === null) && !METADATA_KEY.test(key),
  );
  if (numeric.length === 1) byKey.set(numeric[0], object.unit);
  return { byKey, shared: object.unit, keys };
}

const METADATA_KEY = /^(time|timestamp|ts|id|device|device_?id)$/i;
