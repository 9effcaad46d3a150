import type { Config } from '../config/config.js';
import { isReading, type Reading, type Unreadable } from '../domain/reading.js';
import { LIMITS } from '../limits.js';
import { assemble, isProblem } from './assemble.js';
import { deviceTimeReader } from './device-time.js';
import type { FinishedReading } from './dialects/dialect.js';
import { DIALECTS } from './dialects/index.js';
import type { DialectRegistry } from './dialects/registry.js';
import { readBody, type Element } from './json/body.js';
import { encodeText, isList, isScalar, writeJson } from './json/json.js';
import { Problem, quote } from './problem.js';
import { Fields, VariableFinder } from './samples/fields.js';
import type { Sample } from './samples/sample.js';
import { deviceInTopic } from './topics.js';
import { readText } from './values/text.js';
import { valueReader, type ValueReader } from './values/values.js';

export interface ReadingsMessage {
  readonly payload: Uint8Array;
  readonly topic: string;
  /** The partition whose inbox received the message. */
  readonly partition: string;
  readonly receivedAt: number;
}

/** An unreadable reading carries its bytes: the whole message, or its own part of a batch. */
export type DecodedReading = Reading | (Unreadable & { readonly payload: Uint8Array });

type DecoderSetup = Pick<Config, 'name' | 'partitions' | 'variables' | 'payload'> &
  Partial<Pick<Config, 'gate'>>;

/**
 * Makes a function that turns a message into its readings, and reports what it cannot read.
 * It never throws, gives at least one result, and always decodes the same message the same way.
 */
export function readingsDecoder(
  config: DecoderSetup,
): (message: ReadingsMessage) => DecodedReading[] {
  const partitions = new Map(config.partitions.map((partition) => [partition.name, partition]));
  const reader = new ElementReader(config, DIALECTS);

  return ({ payload, topic, partition, receivedAt }) => {
    const named = readText('device', deviceInTopic(config.name, partitions.get(partition), topic));
    const device = named instanceof Problem ? null : named;
    const refuse = (problem: Problem): DecodedReading[] => [
      { device, time: null, ...problem, payload },
    ];

    const elements = readBody(payload, DIALECTS);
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

/** Turns one element of a message into readings of the configured variables. */
class ElementReader {
  private readonly finder: VariableFinder;
  private readonly readTime: ReturnType<typeof deviceTimeReader>;
  private readonly readers: readonly ValueReader[];
  private readonly readFinished: (json: unknown) => FinishedReading | undefined;

  constructor(
    private readonly config: DecoderSetup,
    private readonly dialects: DialectRegistry,
  ) {
    this.finder = new VariableFinder(config.variables, config.payload);
    this.readTime = deviceTimeReader(config.payload);
    this.readers = config.variables.map((variable) => valueReader(variable));
    this.readFinished = dialects.readingReader(config);
  }

  /** Gives undefined if the element has more readings than a whole message is allowed. */
  read(
    { json, bytes }: Element,
    device: string | null,
    receivedAt: number,
  ): DecodedReading[] | undefined {
    const withBytes = (result: FinishedReading, excerpt?: unknown): DecodedReading => {
      if (isReading(result)) return result;
      if (excerpt !== undefined) return { ...result, payload: encodeText(writeJson(excerpt)) };
      return { ...result, payload: result.payload ?? bytes() };
    };

    const finished = this.readFinished(json);
    if (finished) return [withBytes(finished)];
    const { isVariableKey } = this.finder;
    const samples = this.dialects.samples(json, { receivedAt, isVariableKey });
    if (!samples) return [withBytes(this.fromBareValues(json, device))];
    if (samples.length > LIMITS.readingsPerMessage) return undefined;
    return samples.map((sample) => withBytes(this.fromSample(sample, device), sample.excerpt));
  }

  private fromSample(sample: Sample, device: string | null): Reading | Unreadable {
    const fields = new Fields(sample, this.dialects.valuePaths);
    const found = this.finder.find(fields);
    const sent = found.map(({ value }) => value);
    // Whole-reading verdicts do not depend on a guess at what a field called `quality` means.
    const beside =
      this.config.gate?.enforce === 'value' ? this.finder.marksBeside(fields, found) : [];
    const parts = {
      device: readText('device', this.finder.metadata(fields, 'device')) ?? device,
      time: this.readTime(this.finder.metadata(fields, 'time')),
      id: readText('id', this.finder.metadata(fields, 'id')),
      values: sent.map((value, i) => (isProblem(value) ? value : this.readers[i](value))),
      sent,
      marks: found.map(({ path = '' }, i) => sample.marks?.get(path) ?? beside[i]),
    };
    return assemble(parts, this.config);
  }

  /** Values without names: an array in the configured order, or one value for a single variable. */
  private fromBareValues(json: unknown, device: string | null): Reading | Unreadable {
    const sent = isList(json) ? json : [json];
    const { length } = this.readers;
    if (sent.length === length && sent.every(isScalar)) {
      const values = this.readers.map((read, i) => read(sent[i]));
      return assemble({ device, time: null, values, sent }, this.config);
    }
    const expected = `an object, or an array of ${length} value${length === 1 ? '' : 's'}`;
    return { device, time: null, ...new Problem('malformed', `${quote(json)} is not ${expected}`) };
  }
}
