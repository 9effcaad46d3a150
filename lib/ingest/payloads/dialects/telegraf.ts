import { isList, isObject, type JsonObject } from '../json/json.js';
import { flatten, UNIT_KEYS } from '../samples/flatten.js';
import { seriesName, type Series, type Tag } from '../samples/series.js';
import { withoutUnit, withUnit } from '../values/quantity.js';
import { fold } from '../../../text.js';
import { isKnownUnit } from '../../../model/units/convert.js';
import type { Dialect, DialectContext } from './dialect.js';

type Point = JsonObject & { readonly name: string; readonly fields: JsonObject };

/** Tags that name a point's device. */
const DEVICE_TAGS = ['device', 'device_id', 'deviceid'];
/** Tags that often do, likeliest first. `host` is the machine that sends, so it owns the others. */
const LIKELY_TAGS = ['host', 'sensor_id', 'meter_id', 'sensor', 'meter', 'node', 'station', 'id'];

/** An InfluxDB point, in Telegraf's JSON or from a line: `{ name, tags, fields, timestamp }`. */
export const telegraf: Dialect<Point> = {
  recognises: isPoint,

  samples(point, { isVariableKey }) {
    const tags = tagsOf(point);
    const units = tags.filter((tag) => isUnit(tag, point));
    const others = tags.filter((tag) => !units.includes(tag));
    const values = namedByMeasurement(valuesOf(point, units), point, isVariableKey);
    const identifying = others.filter((tag) => !isAboutValues(tag, point, isVariableKey));
    const variables = [...values.keys()].filter((key) => isVariableKey?.(key)).map(fold);
    const series = {
      ...seriesOf(point, identifying),
      measurement: { name: point.name, variables },
    };
    return [
      {
        root: units.length === 0 ? point : { ...Object.fromEntries(units), ...point },
        fields: new Map([...others, ...values]),
        valuesAt: ['fields', point.name],
        device: seriesName(series.owner?.[1] ?? null, series.tags) ?? undefined,
        series,
        isDeviceGuessed: !DEVICE_TAGS.includes(fold(series.owner?.[0] ?? '')),
        time: point.timestamp ?? point.time,
        // A tag called `id` is the same in every point of a series, so it is no reading's id.
        id: tags.some(([name]) => fold(name) === 'id') ? null : undefined,
      },
    ];
  },
};

/** Telegraf's batch: `{ "metrics": [...] }`. */
export const telegrafBatch: Dialect = {
  recognises: (json): json is JsonObject =>
    isObject(json) && isList(json.metrics) && json.metrics.some(isPoint),

  records: ({ metrics }) =>
    (metrics as unknown[]).map((point) => ({ json: isObject(point) ? point : {} })),
};

function isPoint(json: unknown): json is Point {
  if (!isObject(json) || typeof json.name !== 'string' || !isObject(json.fields)) return false;
  return 'tags' in json || 'timestamp' in json;
}

function tagsOf({ tags }: Point): Tag[] {
  return Object.entries(isObject(tags) ? tags : {})
    .flatMap(([name, value]) => tagIf(name, value))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A tag's value is text that is not empty, though JSON may have a number. */
function tagIf(name: string, value: unknown): Tag[] {
  const isText = ['string', 'number', 'boolean'].includes(typeof value) && value !== '';
  return isText ? [[name, String(value)]] : [];
}

/** The fields, with the units that the tags give them, just as if those stood among them. */
function valuesOf({ fields }: Point, units: readonly Tag[]): Map<string, unknown> {
  if (units.length === 0) return flatten(fields);
  const unit = units.find(([name]) => UNIT_KEYS.includes(fold(name)))?.[1];
  const own = units.filter(([name]) => !UNIT_KEYS.includes(fold(name)));
  const values = flatten({ ...Object.fromEntries(own), ...(unit && { unit }), ...fields });
  if (unit === undefined) return values;
  if (!('unit' in fields)) values.delete('unit');
  return values.has('value')
    ? values.set('value', withUnit(withoutUnit(values.get('value')), unit))
    : values;
}

/** Beside other fields than `value`, a tag such as `unit=3` or `unit=AHU1` is a piece of plant. */
function isUnit([name, value]: Tag, { fields }: Point): boolean {
  if (UNIT_KEYS.includes(fold(name))) return 'value' in fields || isKnownUnit(value);
  return /(_unit|Unit)$/.test(name) && Object.hasOwn(fields, name.replace(/(_unit|Unit)$/, ''));
}

/** Whether a tag is a variable, names one or gives a quality. Such a tag is no part of a device's name. */
function isAboutValues(
  [name, value]: Tag,
  { fields }: Point,
  isVariableKey: DialectContext['isVariableKey'],
): boolean {
  if (fold(name) === 'quality') return true;
  if (!isVariableKey || DEVICE_TAGS.includes(fold(name))) return false;
  return isVariableKey(name) || ('value' in fields && isVariableKey(value));
}

function seriesOf(point: Point, tags: readonly Tag[]): Series {
  const byName = new Map(tags.map((tag) => [fold(tag[0]), tag]));
  const tagged = (names: readonly string[]): Tag | undefined =>
    byName.get(names.find((name) => byName.has(name)) ?? '');
  const owner =
    tagged(DEVICE_TAGS) ??
    tagIf('device', point.device ?? point.fields.device).at(0) ??
    tagged(LIKELY_TAGS);
  return { owner, tags: tags.filter((tag) => tag !== owner) };
}

/** In `temperature value=21.5`, the measurement is the variable, unless one is called `value`. */
function namedByMeasurement(
  values: Map<string, unknown>,
  { name }: Point,
  isVariableKey: DialectContext['isVariableKey'],
): Map<string, unknown> {
  const isNamed = !isVariableKey || (isVariableKey(name) && !isVariableKey('value'));
  if (!isNamed || !values.has('value') || values.has(name)) return values;
  values.set(name, values.get('value'));
  if (!isVariableKey) values.delete('value');
  return values;
}
