import type { FactKind } from '../domain/fact.js';
import { Fields } from './fields.js';
import { isList, isObject, type JsonObject } from './json.js';
import { attributesOf, isEntity } from './ngsi.js';
import { Problem, quote } from './problem.js';
import { flatten, Quantity, type Sample } from './sample.js';
import { isSenml, senmlSamples } from './senml.js';
import { listIn, sampleOf } from './shapes.js';

/** A fact as its sender wrote it, before any part is checked. */
export interface Claim {
  readonly subject: unknown;
  readonly property: unknown;
  readonly value: unknown;
  readonly kind: FactKind;
  readonly unit?: unknown;
  readonly time?: unknown;
  readonly id?: unknown;
}

/** What an element states. A device's payload states each of its values, about the device. */
export function claimsOf(
  json: unknown,
  publisher: string,
  receivedAt: number,
): Iterable<Claim> | Problem {
  if (isSenml(json)) {
    return senmlSamples(json, receivedAt).flatMap((sample) => sampleClaims(sample, publisher));
  }
  if (!isObject(json)) return new Problem('malformed', `${quote(json)} is not a fact`);
  return recordClaims(listIn(json) ?? [json], publisher);
}

/** Lazy, so that the work stops at the limit on facts. */
function* recordClaims(records: readonly JsonObject[], publisher: string): Generator<Claim> {
  for (const record of records) {
    if (isEntity(record) && !('subject' in record)) yield* entityClaims(record);
    else if (STATEMENT_KEYS.some((key) => key in record)) yield* statementClaims(record);
    else yield* sampleClaims(sampleOf(record), publisher);
  }
}

/** With any of these, an object is meant as a statement, and is refused if it lacks the others. */
const STATEMENT_KEYS = ['subject', 'property', 'predicate', 'value'];

function statementClaims(json: JsonObject): Claim[] {
  const { subject, property = json.predicate, value = json.object, unit, id } = json;
  const time = json.time ?? json.timestamp;
  const members = isList(value) && value.length > 0 ? value : [value];
  return members.map((member): Claim => {
    const claim = {
      subject,
      property,
      unit,
      time,
      id,
      kind: isList(value) ? 'member' : 'scalar',
    } as const;
    if (!isObject(member)) return { ...claim, value: member };
    if ('@id' in member) return { ...claim, value: member['@id'], kind: 'iri' };
    return {
      ...claim,
      value: member.value ?? member['@value'] ?? member,
      unit: member.unit ?? unit,
    };
  });
}

function entityClaims(entity: JsonObject): Claim[] {
  const subject = entity.id;
  return attributesOf(entity).flatMap(
    ({ name, value, unit, observedAt, isRelationship, isInstance }) => {
      const kind = isRelationship ? 'iri' : isInstance ? 'member' : undefined;
      // A position is one value, and not a set of two numbers.
      const content = isObject(value) && isList(value.coordinates) ? JSON.stringify(value) : value;
      return fieldClaims(flatten({ [name]: { value: content, unit } })).map((claim) => ({
        ...claim,
        kind: kind ?? claim.kind,
        subject,
        time: observedAt,
      }));
    },
  );
}

function sampleClaims(sample: Sample, publisher: string): Claim[] {
  const fields = new Fields(sample);
  const [device, time, id] = (['device', 'time', 'id'] as const).map((label) =>
    fields.label(label, undefined),
  );
  const subject = device.value ?? publisher;
  const values = new Map(sample.fields);
  for (const path of [device.path, time.path, id.path, 'publisher']) values.delete(path ?? '');
  const labels = { subject, time: time.value, id: id.value === subject ? undefined : id.value };
  return fieldClaims(values).map((claim) => ({ ...claim, ...labels }));
}

/** A field without a value states nothing. */
function fieldClaims(fields: ReadonlyMap<string, unknown>): Omit<Claim, 'subject'>[] {
  return [...fields].flatMap(([path, field]) => {
    const value = field instanceof Quantity ? field.value : field;
    if (
      value === null ||
      value === undefined ||
      (typeof value === 'string' && value.trim() === '')
    ) {
      return [];
    }
    const property = path.replace(/\[\d+\]$/, '');
    const unit = field instanceof Quantity && !field.shared ? field.unit : undefined;
    return { property, value, unit, kind: property === path ? 'scalar' : 'member' };
  });
}
