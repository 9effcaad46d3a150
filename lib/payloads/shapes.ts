import { isList, isObject, type JsonObject } from './json.js';
import { attributesOf, isEntity, lastObserved } from './ngsi.js';
import { flatten, valueAt, withUnit, type Sample } from './sample.js';
import { isSenml, senmlSamples } from './senml.js';

export interface ShapeContext {
  /** SenML may count its times from this. */
  readonly receivedAt: number;
  /** Whether a configured path starts at this key, which is then no sender's wrapping. */
  readonly isClaimed?: (key: string) => boolean;
}

/** Takes a sender's wrapping off one element of a message. Undefined if it is no object or pack. */
export function samplesOf(json: unknown, context: ShapeContext): Sample[] | undefined {
  if (isSenml(json)) return senmlSamples(json, context.receivedAt);
  if (!isObject(json)) return undefined;
  const records = listIn(json);
  if (!records || Object.keys(json).some((key) => context.isClaimed?.(key))) {
    return [sampleOf(json)];
  }
  return records.map((record) => ({ ...sampleOf(record), alone: record }));
}

const LIST_KEYS = 'readings facts data records measurements samples items results rows feeds'.split(
  ' ',
);
/** Characters of a wrapper's own fields that are copied to each of its records. */
const INHERITED_LENGTH = 1024;

/** The records of a wrapper such as `{ "device": "a", "readings": [...] }`, each with its device. */
export function listIn(json: JsonObject): JsonObject[] | undefined {
  const key = LIST_KEYS.find((name) => isList(json[name]) && json[name].some(isObject));
  if (key === undefined) return undefined;
  let room = INHERITED_LENGTH;
  const fits = (field: [string, unknown]): boolean => {
    const { length } = JSON.stringify(field);
    return length <= room && (room -= length) >= 0;
  };
  // The wrapper's id names the batch: on each record, it would make resends of all but the first.
  const own = Object.entries(json).filter(([name]) => name !== key && name !== 'id');
  const inherited = Object.fromEntries(own.filter(fits));
  return (json[key] as unknown[]).map((record) =>
    isObject(record) ? { ...inherited, ...record } : {},
  );
}

export function sampleOf(json: JsonObject): Sample {
  return thingsStack(json) ?? shadow(json) ?? entity(json) ?? tasmota(json) ?? plain(json);
}

function plain(json: JsonObject): Sample {
  return { root: json, fields: flatten(json) };
}

function thingsStack(json: JsonObject): Sample | undefined {
  if (!isObject(json.end_device_ids)) return undefined;
  const values = valueAt(json, 'uplink_message.decoded_payload');
  return {
    root: json,
    fields: flatten(isObject(values) ? values : {}),
    device: json.end_device_ids.device_id ?? json.end_device_ids.dev_eui,
    time: json.received_at ?? valueAt(json, 'uplink_message.received_at'),
  };
}

/** An AWS device shadow's update, or its document after one. What is only desired was not measured. */
function shadow(json: JsonObject): Sample | undefined {
  const state = isObject(json.current) ? json.current.state : json.state;
  if (!isObject(state) || !('reported' in state || 'desired' in state)) return undefined;
  const fields = flatten(isObject(state.reported) ? state.reported : {});
  const hasOwnTime = fields.has('time') || fields.has('timestamp');
  return { root: json, fields, time: hasOwnTime ? undefined : (json.timestamp ?? json.time) };
}

function entity(json: JsonObject): Sample | undefined {
  if (!isEntity(json)) return undefined;
  const attributes = attributesOf(json);
  const values = attributes.map(({ name, value, unit }) => [name, { value, unit }] as const);
  const fields = flatten(Object.fromEntries(values));
  return {
    root: json,
    fields,
    device: json.id,
    time: lastObserved(attributes) ?? fields.get('dateObserved'),
  };
}

/** Tasmota names each kind's unit once, beside the sensors. */
const TASMOTA_UNITS = [
  { key: 'TempUnit', paths: /\.(\w*Temperature\d*|DewPoint|HeatIndex)$/, prefix: '°' },
  { key: 'PressureUnit', paths: /\.\w*Pressure$/, prefix: '' },
  { key: 'SpeedUnit', paths: /\.Speed(\.\w+)?$/, prefix: '' },
];

function tasmota(json: JsonObject): Sample | undefined {
  if (!TASMOTA_UNITS.some(({ key }) => key in json)) return undefined;
  const fields = flatten(json);
  for (const { key, paths, prefix } of TASMOTA_UNITS) {
    const unit = json[key];
    if (typeof unit !== 'string') continue;
    fields.delete(key);
    for (const [path, value] of fields) {
      if (paths.test(path)) fields.set(path, withUnit(value, prefix + unit.replace('°', '')));
    }
  }
  return { root: json, fields };
}
