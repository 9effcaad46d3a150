import { isList, isObject, type JsonObject } from './json.js';
import { parseTime } from './time.js';

export interface Attribute {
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

/** An NGSI-LD entity, normalised, concise or as key values, or one of NGSI v2. */
export function isEntity(json: JsonObject): boolean {
  if (typeof json.id !== 'string') return false;
  if (json.id.startsWith('urn:ngsi-ld:') || '@context' in json) return true;
  return Object.values(json).some(
    (attribute) =>
      isObject(attribute) &&
      ('value' in attribute || 'object' in attribute) &&
      ['type', 'object', 'unitCode', 'observedAt'].some((key) => key in attribute),
  );
}

export function attributesOf(entity: JsonObject): Attribute[] {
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

/** When the entity was last observed. A time that cannot be read wins, so that it is reported. */
export function lastObserved(attributes: readonly Attribute[]): unknown {
  const times = attributes.map(({ observedAt }) => observedAt).filter(Boolean);
  const rank = (time: unknown): number => parseTime(time) || Infinity;
  return times.reduce((last, time) => (rank(time) > rank(last) ? time : last), times[0]);
}

function isWrapped(content: unknown): content is JsonObject {
  return isObject(content) && ('value' in content || 'object' in content);
}
