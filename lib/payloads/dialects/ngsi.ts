import { isList, isObject, type JsonObject } from '../json/json.js';
import { factsInFields, type RawFact } from '../samples/raw-facts.js';
import { flatten, type Sample } from '../samples/sample.js';
import { parseTime } from '../time.js';
import type { Dialect } from './dialect.js';

/** An NGSI-LD entity, in its normalised, concise or key-values form, or an NGSI v2 entity. */
export const ngsi: Dialect = {
  recognises: isEntity,
  samples: (entity) => [sampleOf(entity)],
  // With a `subject` it is a statement that happens to have an id.
  facts: (entity) => ('subject' in entity ? undefined : factsOf(entity)),
};

interface Attribute {
  readonly name: string;
  readonly value: unknown;
  /** The value is another entity's id. */
  readonly isRelationship: boolean;
  /** The attribute has several instances, of which this is one. */
  readonly isInstance: boolean;
  readonly unit: unknown;
  readonly observedAt: unknown;
}

const NOT_ATTRIBUTES = new Set(['id', 'type', '@context', 'scope', 'createdAt', 'modifiedAt']);

function isEntity(json: unknown): json is JsonObject {
  if (!isObject(json) || typeof json.id !== 'string') return false;
  if (json.id.startsWith('urn:ngsi-ld:') || '@context' in json) return true;
  return Object.values(json).some(
    (attribute) =>
      isObject(attribute) &&
      ('value' in attribute || 'object' in attribute) &&
      ['type', 'object', 'unitCode', 'observedAt'].some((key) => key in attribute),
  );
}

function sampleOf(entity: JsonObject): Sample {
  const attributes = attributesOf(entity);
  const values = attributes.map(({ name, value, unit }) => [name, { value, unit }] as const);
  const fields = flatten(Object.fromEntries(values));
  const time = lastObserved(attributes) ?? fields.get('dateObserved');
  return { root: entity, fields, device: entity.id, time };
}

/** Unlike a sample, facts keep each attribute's own time, its instances and its links. */
function factsOf(entity: JsonObject): RawFact[] {
  return attributesOf(entity).flatMap(
    ({ name, value, unit, observedAt, isRelationship, isInstance }) => {
      const kind = isRelationship ? 'iri' : isInstance ? 'member' : undefined;
      // A GeoJSON position is one value, and not a set of two numbers.
      const content = isObject(value) && isList(value.coordinates) ? JSON.stringify(value) : value;
      return factsInFields(flatten({ [name]: { value: content, unit } })).map((fact) => ({
        ...fact,
        kind: kind ?? fact.kind,
        subject: entity.id,
        time: observedAt,
      }));
    },
  );
}

function attributesOf(entity: JsonObject): Attribute[] {
  return Object.entries(entity).flatMap(([name, content]) => {
    if (NOT_ATTRIBUTES.has(name)) return [];
    const isInstance = isList(content) && content.every(isWrapped);
    return (isInstance ? content : [content]).map((instance) => {
      const { value, object, unitCode, observedAt } = isWrapped(instance)
        ? instance
        : ({ value: instance } as JsonObject);
      return {
        name,
        value: object ?? (isObject(value) && '@value' in value ? value['@value'] : value),
        isRelationship: object !== undefined,
        isInstance,
        unit: unitCode,
        observedAt,
      };
    });
  });
}

/** The latest `observedAt`. One that cannot be read is chosen first, so that it gets reported. */
function lastObserved(attributes: readonly Attribute[]): unknown {
  const times = attributes.map(({ observedAt }) => observedAt).filter(Boolean);
  const rank = (time: unknown): number => parseTime(time) || Infinity;
  return times.reduce((last, time) => (rank(time) > rank(last) ? time : last), times[0]);
}

function isWrapped(content: unknown): content is JsonObject {
  return isObject(content) && ('value' in content || 'object' in content);
}
