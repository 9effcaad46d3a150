import { groupBy, isMost } from '../../collections.js';
import type { PayloadSettings } from '../../config/payload.js';
import { dialectsFor, formatOf } from '../payloads/dialects/index.js';
import type { Birth } from '../payloads/formats/births.js';
import { birthsReader } from '../payloads/formats/births-reader.js';
import { BodyReader } from '../payloads/formats/body.js';
import { SPARKPLUG_NAMESPACE, type FormatName } from '../../config/payload-formats.js';
import type { Element } from '../payloads/json/elements.js';
import { isObject, isScalar } from '../payloads/json/json.js';
import type { Message } from '../../model/message.js';
import { Problem } from '../payloads/problem.js';
import type { Sample } from '../payloads/samples/sample.js';
import { namedValuePaths, recordsPath } from './layouts.js';
import { isQuantity } from './words.js';

/** One topic, and what was heard on it. */
export interface Channel {
  readonly topic: string;
  readonly levels: readonly string[];
  readonly messages: readonly Message[];
  /** `value`: each message is one value, whose variable the topic must name. `events`: the format ignores them all. */
  readonly kind: 'value' | 'fields' | 'events' | 'unknown';
  /** How the messages are laid out. */
  readonly payload: PayloadSettings;
  /** A bare value is in the field `value`. */
  readonly samples: readonly Sample[];
}

const SPARKPLUG = { partitions: [], payload: { format: 'sparkplug' } } as const;

/** Gives each Sparkplug message its sender's births, wherever among `heard` they came. */
export function birthsIn(heard: readonly Message[]): (message: Message) => Birth[] | undefined {
  const reader = birthsReader(SPARKPLUG);
  const births = heard.flatMap((message) => (isSparkplug(message) && reader.brings(message)) || []);
  const bySender = groupBy(births, ({ sender }) => sender);
  return (message) =>
    isSparkplug(message) ? (bySender.get(reader.needs(message)?.sender ?? '') ?? []) : undefined;
}

export function isSparkplug({ topic }: { readonly topic: string }): boolean {
  return topic.startsWith(SPARKPLUG_NAMESPACE);
}

/** Sorts messages by topic, and works out how each topic's are laid out. */
export function channelsIn(heard: readonly Message[]): Channel[] {
  const birthsOf = birthsIn(heard);
  const parsed = [...groupBy(heard, ({ topic }) => topic)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([topic, messages]) => ({ topic, messages, ...parse(messages, birthsOf) }));
  const keys = parsed.flatMap(({ elements }) => [
    ...new Set(elements.flatMap(({ json }) => (isObject(json) ? Object.keys(json) : []))),
  ]);
  const topicsWithKey = groupBy(keys, (key) => key);
  const isCommonKey = (key: string): boolean => (topicsWithKey.get(key)?.length ?? 0) > 1;
  // Beside `hall/humidity`, the last level of `hall/foo` is a variable's name too.
  const parentOf = (topic: string): string => topic.replace(/[^/]*$/, '');
  const owners = new Set(parsed.flatMap(({ topic }) => (isQuantity(topic) ? parentOf(topic) : [])));

  return parsed.map(({ topic, messages, format, elements }): Channel => {
    const levels = topic.split('/');
    const channel = { topic, levels, messages };
    const documents = elements.map(({ json }) => json);
    if (format === 'sparkplug') {
      const samples = elements.flatMap((element) => element.samples ?? []);
      return { ...channel, kind: 'fields', payload: { format }, samples };
    }
    if (isMost(documents, isScalar)) {
      const samples = documents.map((value) => ({ root: {}, fields: new Map([['value', value]]) }));
      return { ...channel, kind: 'value', payload: {}, samples };
    }

    const dialect = formatOf(documents);
    const records = dialect ? undefined : recordsPath(documents, isCommonKey);
    const named = format ?? dialect;
    const payload = { ...(named && { format: named }), ...(records && { records }) };
    const dialects = dialectsFor(payload);
    const { receivedAt } = messages[0];
    const samples = documents.flatMap((json) => dialects.samples(json, { receivedAt }) ?? []);
    if (samples.length === 0) {
      const isEvent = (json: unknown): boolean =>
        dialects.everySample(json, { receivedAt })?.at(0)?.isHousekeeping === true;
      const kind = isMost(documents, isEvent) ? 'events' : 'unknown';
      return { ...channel, kind, payload, samples };
    }
    const paths = dialect ? undefined : namedValuePaths(samples);
    const isValue = paths?.value === 'value' && !paths.variable && owners.has(parentOf(topic));
    return {
      ...channel,
      kind: isValue ? 'value' : 'fields',
      payload: { ...payload, ...(paths?.variable && paths) },
      samples,
    };
  });
}

/** Takes messages apart as a gate would. Only a format that `auto` does not read is named. */
function parse(
  messages: readonly Message[],
  birthsOf: ReturnType<typeof birthsIn>,
): { format?: FormatName; elements: Element[] } {
  const readAs = (format: FormatName): Element[][] => {
    const reader = new BodyReader({ partitions: [], payload: { format } }, dialectsFor({}));
    const origin = { device: null, variable: 'value', tags: [] };
    return messages.map((message) => {
      const { elements } = reader.read({ ...message, births: birthsOf(message) }, origin);
      return elements instanceof Problem
        ? []
        : elements.filter(({ json }) => !(json instanceof Problem));
    });
  };
  if (isSparkplug(messages[0]))
    return { format: 'sparkplug', elements: readAs('sparkplug').flat() };
  const asText = readAs('auto');
  if (isMost(asText, ({ length }) => length > 0)) return { elements: asText.flat() };
  // Almost any byte is a number in CBOR, so only maps count.
  const asCbor = readAs('cbor');
  const hasMap = (elements: Element[]): boolean =>
    elements.flatMap(({ json }) => json).some(isObject);
  return isMost(asCbor, hasMap)
    ? { format: 'cbor', elements: asCbor.flat() }
    : { elements: asText.flat() };
}
