import type { PayloadSettings } from '../../config/payload.js';
import type { Fact, FactKind, FactValue, UnreadableFact } from '../../model/fact.js';
import { deviceTimeReader } from './device-time.js';
import { DIALECTS } from './dialects/index.js';
import { jsonElements, payloadText, sizeProblem } from './json/elements.js';
import { INPUT_LIMITS } from './limits.js';
import type { Message } from '../../model/message.js';
import { Problem, quote } from './problem.js';
import type { RawFact } from './samples/raw-facts.js';
import { Senders } from './senders.js';
import type { TimeSettings } from './time.js';
import { parseNumber, splitQuantity } from './values/numbers.js';
import { readText } from './values/text.js';
import { isKnownUnit, unitSymbol } from '../../model/units/convert.js';

const TOO_MANY = new Problem(
  'too-large',
  `the message holds more than ${INPUT_LIMITS.factsPerMessage} facts`,
);

/**
 * Turns a message into its facts, and reports what it cannot read. The topic's last level names
 * the publisher. It never throws, gives at least one result, and always decodes the same message
 * the same way.
 */
export function decodeFacts(
  { payload, topic, receivedAt }: Message,
  settings: TimeSettings & Pick<PayloadSettings, 'gateways'> = {},
): (Fact | UnreadableFact)[] {
  const publisher = topic.slice(topic.lastIndexOf('/') + 1);
  const text = sizeProblem(payload) ?? payloadText(payload);
  const elements = text instanceof Problem ? text : jsonElements(text, payload, DIALECTS);
  if (elements instanceof Problem) return [{ publisher, ...elements, payload }];

  const read = factsReader(settings, new Senders(settings));
  const results: (Fact | UnreadableFact)[] = [];
  for (const { json, bytes } of elements) {
    const facts = read(json, publisher, receivedAt);
    if (facts instanceof Problem) results.push({ publisher, ...facts, payload: bytes() });
    else results.push(...facts);
    if (results.length > INPUT_LIMITS.factsPerMessage) return [{ publisher, ...TOO_MANY, payload }];
  }
  return results;
}

/**
 * Reads the facts in one parsed element of a message or line of a file: all of them, or none.
 * @param senders For a message, whose topic vouches for the publisher.
 */
export function factsReader(
  settings?: TimeSettings,
  senders?: Senders,
): (json: unknown, publisher: string, receivedAt: number) => Fact[] | Problem {
  const readTime = deviceTimeReader(settings);
  return (json, publisher, receivedAt) => {
    const rawFacts = DIALECTS.facts(json, { publisher, receivedAt });
    if (!rawFacts) return new Problem('malformed', `${quote(json)} is not a fact`);
    const facts: Fact[] = [];
    for (const raw of rawFacts) {
      const fact = readFact(raw, readTime(raw.time, receivedAt), publisher);
      if (fact instanceof Problem) return fact;
      const device = readText('device', raw.device);
      const refusal = typeof device === 'string' && senders?.refusal({ device: publisher }, device);
      if (refusal) return refusal;
      if (facts.push(fact) > INPUT_LIMITS.factsPerMessage) return TOO_MANY;
    }
    if (facts.length === 0) return new Problem('no-values', `${quote(json)} states no value`);
    if (facts.length === 1) return facts;
    // Facts that share an id are numbered, so that they are not taken for resends of each other.
    return facts.map((fact, i) =>
      fact.id === undefined ? fact : { ...fact, id: `${fact.id}#${i}` },
    );
  };
}

function readFact(raw: RawFact, time: number | null | Problem, publisher: string): Fact | Problem {
  const subject = readName('subject', raw.subject);
  if (subject instanceof Problem) return subject;
  const property = readName('property', raw.property);
  if (property instanceof Problem) return property;
  const unit = readText('unit', raw.unit, 32);
  if (unit instanceof Problem) return unit;
  const id = readText('id', raw.id);
  if (id instanceof Problem) return id;
  const content = readValue(property, raw, unit);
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
  { value, kind }: RawFact,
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

/** Text counts as a number only if it has an unmistakable unit, so "02139", "4K" and "1st" stay text. */
function quantityIn(text: string): { number: string; unit: string } | undefined {
  const quantity = splitQuantity(text);
  if (!quantity || !isKnownUnit(quantity.unit)) return undefined;
  return /^([a-z]|st|nd|rd|th|am|pm)$/i.test(quantity.unit) ? undefined : quantity;
}
