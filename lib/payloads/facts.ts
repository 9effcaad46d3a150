import type { Fact, FactKind, FactValue, UnreadableFact } from '../domain/fact.js';
import { readBody } from './body.js';
import { deviceTimeReader } from './device-time.js';
import { INPUT_LIMITS } from './limits.js';
import { parseNumber, splitQuantity } from './numbers.js';
import { Problem, quote } from './problem.js';
import { claimsOf, type Claim } from './claims.js';
import { readText } from './text.js';
import type { TimeSettings } from './time.js';
import { isKnownUnit, unitSymbol } from './units.js';

export interface FactsMessage {
  readonly payload: Uint8Array;
  /** Its last level names the publisher. */
  readonly topic: string;
  readonly receivedAt: number;
}

const TOO_MANY = new Problem(
  'too-large',
  `the message holds more than ${INPUT_LIMITS.factsPerMessage} facts`,
);

/** Never throws, gives at least one result, and gives the same for the same message. */
export function decodeFacts(
  { payload, topic, receivedAt }: FactsMessage,
  settings?: TimeSettings,
): (Fact | UnreadableFact)[] {
  const publisher = topic.slice(topic.lastIndexOf('/') + 1);
  const elements = readBody(payload);
  if (elements instanceof Problem) return [{ publisher, ...elements, payload }];

  const read = factsReader(settings);
  const results: (Fact | UnreadableFact)[] = [];
  for (const { json, bytes } of elements) {
    const facts = read(json, publisher, receivedAt);
    if (facts instanceof Problem) results.push({ publisher, ...facts, payload: bytes() });
    else results.push(...facts);
    if (results.length > INPUT_LIMITS.factsPerMessage) return [{ publisher, ...TOO_MANY, payload }];
  }
  return results;
}

/** Reads the facts in one parsed element of a message or line of a file: all of them, or none. */
export function factsReader(
  settings?: TimeSettings,
): (json: unknown, publisher: string, receivedAt: number) => Fact[] | Problem {
  const readTime = deviceTimeReader(settings);
  return (json, publisher, receivedAt) => {
    const claims = claimsOf(json, publisher, receivedAt);
    if (claims instanceof Problem) return claims;
    const facts: Fact[] = [];
    for (const claim of claims) {
      const fact = readClaim(claim, readTime(claim.time), publisher);
      if (fact instanceof Problem) return fact;
      if (facts.push(fact) > INPUT_LIMITS.factsPerMessage) return TOO_MANY;
    }
    if (facts.length === 0) return new Problem('no-values', `${quote(json)} states no value`);
    if (facts.length === 1) return facts;
    // Facts that came under one id are not resends of each other.
    return facts.map((fact, i) =>
      fact.id === undefined ? fact : { ...fact, id: `${fact.id}#${i}` },
    );
  };
}

function readClaim(claim: Claim, time: number | null | Problem, publisher: string): Fact | Problem {
  const subject = readName('subject', claim.subject);
  if (subject instanceof Problem) return subject;
  const property = readName('property', claim.property);
  if (property instanceof Problem) return property;
  const unit = readText('unit', claim.unit, 32);
  if (unit instanceof Problem) return unit;
  const id = readText('id', claim.id);
  if (id instanceof Problem) return id;
  const content = readValue(property, claim, unit);
  if (content instanceof Problem) return content;
  if (time instanceof Problem) return time;
  return { subject, property, ...content, time, ...(id !== null && { id }), publisher };
}

const BRACKETED_IRI = /^<([a-z][a-z\d+.-]*:[^\s<>]*)>$/i;

function readName(what: string, input: unknown): string | Problem {
  const name =
    typeof input === 'boolean' ? null : readText(what, input, INPUT_LIMITS.factNameLength);
  if (name === null) return new Problem('malformed', `the fact has no ${what}`);
  return name instanceof Problem ? name : /^<([^<>]+)>$/.exec(name)?.[1].trim() || name;
}

function readValue(
  property: string,
  { value, kind }: Claim,
  unit: string | null,
): { value: FactValue; kind: FactKind; unit?: string } | Problem {
  const withUnit = unit === null ? {} : { unit: unitSymbol(unit) };
  if (typeof value === 'boolean') return { value, kind };
  if (typeof value === 'number') {
    if (Number.isFinite(value)) return { value: value + 0, kind, ...withUnit };
    return new Problem('bad-value', `${property} is too large to be a number`);
  }
  const text = readText(property, value, INPUT_LIMITS.factValueLength);
  if (text instanceof Problem) return text;
  if (text === null) return new Problem('no-values', `${property} has no value`);
  if (BRACKETED_IRI.test(text)) return { value: text.slice(1, -1), kind: 'iri' };

  const quantity = unit === null ? quantityIn(text) : { number: text, unit };
  const number = quantity ? parseNumber(quantity.number) : NaN;
  if (!quantity || !Number.isFinite(number)) return { value: text, kind, ...withUnit };
  return { value: number + 0, kind, unit: unitSymbol(quantity.unit) };
}

/** Text is a number only with a plain unit: "02139" is a postcode, "4K" a screen and "1st" a place. */
function quantityIn(text: string): { number: string; unit: string } | undefined {
  const quantity = splitQuantity(text);
  if (!quantity || !isKnownUnit(quantity.unit)) return undefined;
  return /^([a-z]|st|nd|rd|th|am|pm)$/i.test(quantity.unit) ? undefined : quantity;
}
