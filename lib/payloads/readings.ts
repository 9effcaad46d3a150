import type { Config } from '../config/config.js';
import { LIMITS } from '../limits.js';
import { isReading, type Reading, type Unreadable, type Value } from '../domain/reading.js';
import { readBody, type Element } from './body.js';
import { deviceTimeReader } from './device-time.js';
import { isExact } from './exact.js';
import { Fields, Finder } from './fields.js';
import { encodeText, isList, isObject, isScalar, writeJson, type JsonObject } from './json.js';
import { Problem, quote } from './problem.js';
import { valueAt, type Sample } from './sample.js';
import { samplesOf } from './shapes.js';
import { readText } from './text.js';
import { deviceInTopic } from './topics.js';
import { valueReader, type ValueReader } from './values.js';

export interface ReadingsMessage {
  readonly payload: Uint8Array;
  readonly topic: string;
  /** The partition whose inbox received the message. */
  readonly partition: string;
  readonly receivedAt: number;
}

/** An unreadable's payload is the whole body, or that part of it which stands for the reading. */
export type DecodedReading = Reading | (Unreadable & { readonly payload: Uint8Array });

type DecoderSetup = Pick<Config, 'name' | 'partitions' | 'variables' | 'payload'>;

/** The decoder never throws, gives at least one result, and gives the same for the same message. */
export function readingsDecoder(
  config: DecoderSetup,
): (message: ReadingsMessage) => DecodedReading[] {
  const partitions = new Map(config.partitions.map((partition) => [partition.name, partition]));
  const reader = new ElementReader(config);

  return ({ payload, topic, partition, receivedAt }) => {
    const named = readText('device', deviceInTopic(config.name, partitions.get(partition), topic));
    const device = named instanceof Problem ? null : named;
    const refuse = (problem: Problem): DecodedReading[] => [
      { device, time: null, ...problem, payload },
    ];

    const elements = readBody(payload);
    if (elements instanceof Problem) return refuse(elements);
    const readings: DecodedReading[] = [];
    for (const element of elements) {
      const decoded = reader.read(element, device, receivedAt);
      if (!decoded || readings.push(...decoded) > LIMITS.readingsPerMessage) {
        return refuse(TOO_MANY);
      }
    }
    return readings;
  };
}

const TOO_MANY = new Problem(
  'too-large',
  `the message holds more than ${LIMITS.readingsPerMessage} readings`,
);

/** The latest instant that a Date can hold. */
const END_OF_TIME = 8.64e15;

/** The parts of a reading, each of which may have failed. */
export interface ReadingParts {
  readonly device: string | null | Problem;
  readonly time: number | null | Problem;
  readonly id?: string | null | Problem;
  readonly values: readonly (Value | Problem)[];
}

/** A reading, or its first problem. With no value at all there is nothing to judge or to store. */
export function assemble(parts: ReadingParts): Reading | Unreadable {
  const device = parts.device instanceof Problem ? null : parts.device;
  const time = parts.time instanceof Problem ? null : parts.time;
  const problem =
    [parts.device, parts.time, parts.id].find(isProblem) ?? parts.values.find(isProblem);
  if (problem) return { device, time, ...problem };
  const values = parts.values as readonly Value[];
  if (values.every((value) => value === null)) return { device, time, ...NO_VALUES };
  // Some firmware calls its device `id`, which would make every reading a resend of the first.
  if (typeof parts.id !== 'string' || parts.id === device) return { device, time, values };
  return { device, time, id: parts.id, values };
}

const NO_VALUES = new Problem('no-values', 'none of the variables has a value');

function isProblem(value: unknown): value is Problem {
  return value instanceof Problem;
}

class ElementReader {
  private readonly finder: Finder;
  private readonly readTime: ReturnType<typeof deviceTimeReader>;
  private readonly readers: readonly ValueReader[];
  private readonly exactReaders: readonly ValueReader[];

  constructor(private readonly config: DecoderSetup) {
    this.finder = new Finder(config.variables, config.payload);
    this.readTime = deviceTimeReader(config.payload);
    this.readers = config.variables.map((variable) => valueReader(variable));
    this.exactReaders = config.variables.map((variable) =>
      valueReader({ ...variable, missing: [] }),
    );
  }

  /** Undefined if the element alone holds more readings than a message may. */
  read(
    { json, bytes }: Element,
    device: string | null,
    receivedAt: number,
  ): DecodedReading[] | undefined {
    const withBytes = (result: Reading | Unreadable, alone?: unknown): DecodedReading =>
      isReading(result)
        ? result
        : { ...result, payload: alone === undefined ? bytes() : encodeText(writeJson(alone)) };

    if (isExact(json)) return [this.relayedProblem(json) ?? withBytes(this.fromExact(json))];
    const samples = samplesOf(json, { receivedAt, isClaimed: this.finder.isClaimed });
    if (!samples) return [withBytes(this.fromBareValues(json, device))];
    if (samples.length > LIMITS.readingsPerMessage) return undefined;
    return samples.map((sample) => withBytes(this.fromSample(sample, device), sample.alone));
  }

  private fromSample(sample: Sample, device: string | null): Reading | Unreadable {
    const fields = new Fields(sample);
    return assemble({
      device: readText('device', this.finder.label(fields, 'device')) ?? device,
      time: this.readTime(this.finder.label(fields, 'time')),
      id: readText('id', this.finder.label(fields, 'id')),
      values: this.finder
        .values(fields)
        .map((sent, i) => (isProblem(sent) ? sent : this.readers[i](sent))),
    });
  }

  /** An array of values in the configured order, or one value where there is one variable. */
  private fromBareValues(json: unknown, device: string | null): Reading | Unreadable {
    const sent = isList(json) ? json : [json];
    const { length } = this.readers;
    if (sent.length === length && sent.every(isScalar)) {
      return assemble({ device, time: null, values: this.readers.map((read, i) => read(sent[i])) });
    }
    const expected = `an object, or an array of ${length} value${length === 1 ? '' : 's'}`;
    return { device, time: null, ...new Problem('malformed', `${quote(json)} is not ${expected}`) };
  }

  private fromExact(json: JsonObject): Reading | Unreadable {
    const { time = null } = json;
    const isTime =
      time === null || (Number.isInteger(time) && Math.abs(time as number) <= END_OF_TIME);
    const sent = isObject(json.values) ? json.values : {};
    return assemble({
      device: readText('device', json.device),
      time: isTime
        ? (time as number | null)
        : new Problem('bad-time', `${quote(time)} is not a time`),
      id: readText('id', json.id),
      values: this.config.variables.map(({ name }, i) => this.exactReaders[i](valueAt(sent, name))),
    });
  }

  /** What `encodeUnreadable` wrote. */
  private relayedProblem(json: JsonObject): DecodedReading | undefined {
    const { reason, text } = json;
    const detail = readText('detail', json.detail, 1000);
    if (typeof reason !== 'string' || !/^[a-z-]{1,20}$/.test(reason)) return undefined;
    if (typeof detail !== 'string' || typeof text !== 'string') return undefined;
    const { device, time } = this.fromExact(json);
    return { device, time, reason, detail, payload: encodeText(text) };
  }
}
