import { isList, isObject, isScalar, type JsonObject } from '../json/json.js';
import { USUAL_KEYS } from '../samples/fields.js';
import { flatten } from '../samples/flatten.js';
import { byMoment, type Sample } from '../samples/sample.js';
import { factsInFields, type RawFact } from '../samples/raw-facts.js';
import { parseTime } from '../time.js';
import type { Dialect } from './dialect.js';
import { wrappedList } from './wrapped-list.js';

/** An NGSI-LD entity, in its normalised, concise or key-values form, or an NGSI v2 entity. */
export const ngsi: Dialect = {
  recognises: isEntity,
  samples: samplesOf,
  // With a `subject` it is a statement that happens to have an id.
  facts: (entity) => ('subject' in entity ? undefined : factsOf(entity)),
};

/** Under `format: "ngsi"` any object with an id is an entity, as NGSI v2's key-values form needs. */
export const anyNgsiEntity: Dialect = { ...ngsi, recognises: hasId };

/** Orion-LD sends a notification over MQTT as `{ "metadata": …, "body": NOTIFICATION }`. */
export const orionNotification: Dialect = {
  recognises: (json): json is JsonObject =>
    isObject(json) &&
    isObject(json.metadata) &&
    isObject(json.body) &&
    isList(json.body.data) &&
    json.body.data.some(hasId),

  records: ({ body }, context) =>
    wrappedList.records?.(body as JsonObject, { receivedAt: context.receivedAt }),
};

interface Attribute {
  readonly name: string;
  readonly value: unknown;
  /** The value is another entity's id. */
  readonly isRelationship: boolean;
  /** The attribute has several instances, of which this is one. */
  readonly isInstance: boolean;
  readonly unit: unknown;
  readonly time: unknown;
  /** The attribute, or this instance of it, as it was sent. */
  readonly sent: unknown;
}

const NOT_ATTRIBUTES = new Set(['id', 'type', '@context', 'scope', 'createdAt', 'modifiedAt']);

/** The attribute types of NGSI-LD, and those that NGSI v2's brokers and agents give. */
const ATTRIBUTE_TYPE =
  /^(\w*Property|Relationship|Number|Float|Double|Integer|Text|String|Boolean|DateTime|StructuredValue)$/i;

function hasId(json: unknown): json is JsonObject & { readonly id: string } {
  return isObject(json) && typeof json.id === 'string';
}

/** Plain messages have an `id` and a `{ type, value }` too, so an entity must have something that only NGSI has. */
function isEntity(json: unknown): json is JsonObject {
  if (!hasId(json)) return false;
  if (json.id.startsWith('urn:ngsi-ld:') || '@context' in json) return true;
  const keys = Object.keys(json).filter((key) => !NOT_ATTRIBUTES.has(key));
  const namesDevice = (key: string): boolean =>
    isScalar(json[key]) && USUAL_KEYS.device.some((usual) => usual === key.toLowerCase());
  if (keys.some(namesDevice)) return false;

  const hasType = typeof json.type === 'string';
  if (hasType && 'subscriptionId' in json) return true;
  const wrapped = keys.map((key) => json[key]).filter(isWrapped);
  const isNormalised = hasType && wrapped.length === keys.length;
  return wrapped.some(
    (attribute) =>
      ['object', 'unitCode', 'observedAt'].some((key) => key in attribute) ||
      (typeof attribute.type === 'string' &&
        (isNormalised || 'metadata' in attribute || ATTRIBUTE_TYPE.test(attribute.type))),
  );
}

/** One sample, unless an attribute has several instances. Each of those is read at its own time. */
function samplesOf(entity: JsonObject): Sample[] {
  const attributes = attributesOf(entity);
  const repeated = (name: string): boolean => isList(entity[name]) && entity[name].length > 1;
  const instances = attributes.filter(({ name, isInstance }) => isInstance && repeated(name));
  if (instances.length === 0) return [sampleOf(entity, attributes)];

  const singles = attributes.filter(({ name, isInstance }) => !(isInstance && repeated(name)));
  const time = timeOf(singles) ?? lastObserved(instances);
  const timed = [
    ...singles.map((single) => ({ ...single, time })),
    ...instances.map((instance) => ({ ...instance, time: instance.time ?? time })),
  ];
  return byMoment(timed).map((moment) => {
    const sent = Object.fromEntries(moment.map(({ name, sent }) => [name, sent]));
    const excerpt = { '@context': [], id: entity.id, ...sent };
    return {
      ...sampleOf(excerpt, moment),
      root: { ...excerpt, type: entity.type },
      isPart: true,
      excerpt,
    };
  });
}

function sampleOf(entity: JsonObject, attributes: readonly Attribute[]): Sample {
  const values = attributes.map(({ name, value, unit }) => [name, { value, unit }] as const);
  const fields = flatten(Object.fromEntries(values));
  return { root: entity, fields, device: entity.id, time: timeOf(attributes) };
}

/** When the attributes say that they were observed, or else the entity's own attribute for that. */
function timeOf(attributes: readonly Attribute[]): unknown {
  const valueOf = (wanted: string): unknown =>
    attributes.find(({ name }) => name === wanted)?.value;
  return lastObserved(attributes) ?? valueOf('dateObserved') ?? valueOf('TimeInstant');
}

/** Unlike a sample, facts keep each attribute's own time, its instances and its links. */
function factsOf(entity: JsonObject): RawFact[] {
  return attributesOf(entity).flatMap(({ name, value, unit, time, isRelationship, isInstance }) => {
    const kind = isRelationship ? 'iri' : isInstance ? 'member' : undefined;
    // A GeoJSON position is one value, and not a set of two numbers.
    const content = isObject(value) && isList(value.coordinates) ? JSON.stringify(value) : value;
    return factsInFields(flatten({ [name]: { value: content, unit } })).map((fact) => ({
      ...fact,
      kind: kind ?? fact.kind,
      subject: entity.id,
      time,
    }));
  });
}

function attributesOf(entity: JsonObject): Attribute[] {
  return Object.entries(entity).flatMap(([name, content]) => {
    if (NOT_ATTRIBUTES.has(name)) return [];
    const isInstance = isList(content) && content.every(isWrapped);
    return (isInstance ? content : [content]).map((instance) => {
      const { value, object, unitCode, observedAt, metadata } = isWrapped(instance)
        ? instance
        : ({ value: instance } as JsonObject);
      return {
        name,
        value: object ?? (isObject(value) && '@value' in value ? value['@value'] : value),
        isRelationship: object !== undefined,
        isInstance,
        unit: unitCode ?? metadatum(metadata, 'unitCode'),
        time: observedAt ?? metadatum(metadata, 'TimeInstant') ?? metadatum(metadata, 'timestamp'),
        sent: instance,
      };
    });
  });
}

/** NGSI v2 wraps each item of an attribute's metadata as it does the attribute. */
function metadatum(metadata: unknown, name: string): unknown {
  const item = isObject(metadata) ? metadata[name] : undefined;
  return isWrapped(item) ? item.value : item;
}

/** The latest time. One that cannot be read is chosen first, so that it gets reported. */
function lastObserved(attributes: readonly Attribute[]): unknown {
  const times = attributes.map(({ time }) => time).filter(Boolean);
  const rank = (time: unknown): number => parseTime(time) || Infinity;
  return times.reduce((last, time) => (rank(time) > rank(last) ? time : last), times[0]);
}

function isWrapped(content: unknown): content is JsonObject {
  return isObject(content) && ('value' in content || 'object' in content);
}
