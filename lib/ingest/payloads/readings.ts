import type { Config } from '../../config/config.js';
import { isReading } from '../../model/reading.js';
import { LIMITS } from '../../limits.js';
import { dialectsFor } from './dialects/index.js';
import { lorawan } from './dialects/lorawan.js';
import { isFinished } from './dialects/weir.js';
import { ElementReader, type DecodedReading } from './element-reader.js';
import type { WithBirths } from './formats/births.js';
import { BodyReader } from './formats/body.js';
import * as plugins from './formats/plugins.js';
import { elementsOf, type Element } from './json/elements.js';
import { isObject } from './json/json.js';
import type { Message } from '../../model/message.js';
import { Problem } from './problem.js';
import { filterOf, overlap } from '../../topic-filter.js';
import { originReader, type Origin } from './topics.js';

export interface ReadingsMessage extends WithBirths {
  /** The partition whose inbox received the message. */
  readonly partition: string;
}

type DecoderSetup = Pick<Config, 'weir' | 'partitions' | 'variables' | 'payload'>;

/** The port given to a user's decoder for bytes that did not come by LoRaWAN: the first for data. */
const DEFAULT_PORT = 1;

/**
 * Makes a function that turns a message into its readings, and reports what it cannot read. That
 * never throws, and gives no result only for housekeeping, such as a message on an ignored topic.
 * It always decodes the same message the same way, given the same Sparkplug births.
 *
 * @throws WeirError if `payload.decoder` names a file that cannot be bundled.
 */
export function readingsDecoder(
  config: DecoderSetup,
): (message: ReadingsMessage) => DecodedReading[] {
  const { decoder, ignoreTopics = [] } = config.payload;
  const ignored = ignoreTopics.map(filterOf);
  const decodeFrame = decoder === undefined ? undefined : plugins.decoder(decoder);
  const dialects = dialectsFor(config.payload);
  const readOrigin = originReader(config);
  const bodies = new BodyReader(config, dialects);
  const reader = new ElementReader(config, dialects, decodeFrame);

  function readAll(elements: Element[] | Problem, origin: Origin, sent: Message): DecodedReading[] {
    const refuse = (problem: Problem): DecodedReading[] => [
      { device: origin.device, time: null, ...problem, payload: sent.payload },
    ];
    if (elements instanceof Problem) return refuse(elements);
    return reader.read(elements, origin, sent.receivedAt) ?? refuse(TOO_MANY);
  }

  return (message) => {
    const { payload, topic, partition, receivedAt } = message;
    if (ignored.some((filter) => overlap(filter, topic))) return [];
    const inTopic = readOrigin(partition, topic);
    const { elements, device } = bodies.read(message, inTopic);
    const origin =
      device && !inTopic.isDeviceNamed ? { ...inTopic, device, candidates: [] } : inTopic;
    const results = readAll(elements, origin, message);
    if (!decodeFrame || isUnderstood(elements, results, origin)) return results;

    const data = decodeFrame({ bytes: payload, port: DEFAULT_PORT }, receivedAt);
    const decoded = data instanceof Problem ? data : elementsOf(data, payload, dialects);
    return readAll(decoded, origin, message);
  };
}

const TOO_MANY = new Problem(
  'too-large',
  `the message holds more than ${LIMITS.readingsPerMessage} readings`,
);

/** Whether a format has read a message, so that the user's decoder does not get it whole. */
function isUnderstood(
  elements: Element[] | Problem,
  results: readonly DecodedReading[],
  { variable }: Origin,
): boolean {
  if (elements instanceof Problem) return elements.reason !== 'malformed';
  const isKnown = ({ json, samples }: Element): boolean =>
    samples !== undefined || lorawan.recognises(json) || isFinished(json);
  if (results.length === 0 || variable !== undefined || elements.some(isKnown)) return true;
  // Any bytes may spell a bare number, so only named values count.
  const hasNames = ({ json }: Element): boolean => [json].flat().some(isObject);
  const hasValue = (result: DecodedReading): boolean =>
    isReading(result) || !['malformed', 'no-values'].includes(result.reason);
  return elements.some(hasNames) && results.some(hasValue);
}
