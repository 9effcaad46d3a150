import { counted } from '../../model/wording.js';
import type { Config } from '../../config/config.js';
import { payloadTags } from '../../config/payload.js';
import { isReading, type Reading, type Unreadable } from '../../model/reading.js';
import { LIMITS } from '../../limits.js';
import { assemble } from './assemble.js';
import { deviceTimeReader } from './device-time.js';
import { DeviceReader, type Source } from './device-reader.js';
import type { DialectRegistry } from './dialects/registry.js';
import { finishedReader, isFinished, type FinishedReading } from './dialects/weir.js';
import type { Element } from './json/elements.js';
import { encodeText, isList, isObject, isScalar, writeJson } from './json/json.js';
import { isProblem, Problem, quote } from './problem.js';
import { Fields } from './samples/fields.js';
import { flatten } from './samples/flatten.js';
import type { FrameDecoder, Sample } from './samples/sample.js';
import { VariableFinder } from './samples/variable-finder.js';
import type { Origin } from './topics.js';
import { readTags, readText } from './values/text.js';
import { valueReader, type ValueReader } from './values/values.js';

/** An unreadable reading carries its bytes: the whole message, or its own part of a batch. */
export type DecodedReading = Reading | (Unreadable & { readonly payload: Uint8Array });

interface Outcome {
  readonly read: Reading | Unreadable;
  /** Why the sender may not speak for the device that it names. */
  readonly refusal?: Problem;
}

/** Turns the elements of a message into readings of the configured variables. */
export class ElementReader {
  private readonly finder: VariableFinder;
  private readonly devices: DeviceReader;
  private readonly readTime: ReturnType<typeof deviceTimeReader>;
  private readonly readers: readonly ValueReader[];
  private readonly readFinished: ReturnType<typeof finishedReader>;
  private readonly tagPaths: readonly (readonly [name: string, path: string])[];

  constructor(
    private readonly config: Pick<Config, 'variables' | 'payload'>,
    private readonly dialects: DialectRegistry,
    private readonly decodeFrame?: FrameDecoder,
  ) {
    this.finder = new VariableFinder(config.variables, config.payload);
    this.devices = new DeviceReader(config.payload, this.finder);
    this.readTime = deviceTimeReader(config.payload);
    this.readers = config.variables.map((variable) => valueReader(variable));
    this.readFinished = finishedReader(config.variables);
    this.tagPaths = payloadTags(config.payload);
  }

  /** Reads the elements of one message. Undefined if they hold more readings than it is allowed. */
  read(
    elements: readonly Element[],
    origin: Origin,
    receivedAt: number,
  ): DecodedReading[] | undefined {
    const samplesOf: (readonly Sample[] | undefined)[] = [];
    let count = 0;
    for (const element of elements) {
      const samples = this.samplesIn(element, origin, receivedAt);
      // One more is allowed, since a wrapper's own fields may turn out to hold no value.
      if ((count += samples?.length ?? 1) > LIMITS.readingsPerMessage + 1) return undefined;
      samplesOf.push(samples);
    }
    const source =
      count > 1
        ? this.devices.sourceOf(
            origin,
            samplesOf.flatMap((own) => own ?? []),
          )
        : origin;
    const readings = elements.flatMap((element, i) =>
      this.readElement(element, samplesOf[i], source, receivedAt),
    );
    return readings.length > LIMITS.readingsPerMessage ? undefined : readings;
  }

  private readElement(
    element: Element,
    samples: readonly Sample[] | undefined,
    source: Source,
    receivedAt: number,
  ): DecodedReading[] {
    const withBytes = (result: FinishedReading, excerpt?: unknown): DecodedReading => {
      if (isReading(result)) return result;
      if (excerpt !== undefined) return { ...result, payload: encodeText(writeJson(excerpt)) };
      return { ...result, payload: result.payload ?? element.bytes() };
    };
    const refuse = (problem: Problem): DecodedReading[] => [
      withBytes({ device: source.device, time: null, ...problem }),
    ];

    const { json } = element;
    if (json instanceof Problem) return refuse(json);
    if (isFinished(json)) return [withBytes(this.fromFinished(this.readFinished(json), source))];
    if (!samples) return [withBytes(this.fromBareValues(json, source))];

    const outcomes = samples.map((sample) => this.fromSample(sample, source, receivedAt));
    const isEmpty = outcomes.map(({ read }) => !isReading(read) && read.reason === 'no-values');
    const mayDropParts = element.mayBeEmpty || isEmpty.includes(false);
    if (samples.length === 0 && !mayDropParts) return refuse(NO_RECORDS);
    return samples.flatMap(({ isPart, isHousekeeping, excerpt }, i) => {
      const { read, refusal } = outcomes[i];
      if (isHousekeeping ? !isReading(read) : isPart && isEmpty[i] && mayDropParts) return [];
      return withBytes(refusal ? ofSender(read, refusal, source) : read, excerpt);
    });
  }

  private samplesIn(
    { json, samples }: Element,
    { variable }: Origin,
    receivedAt: number,
  ): readonly Sample[] | undefined {
    if (samples || json instanceof Problem || isFinished(json)) return samples;
    if (variable !== undefined && isScalar(json)) {
      return [{ root: {}, fields: new Map([[variable, json]]), device: null, time: null }];
    }
    const { isVariableKey } = this.finder;
    return this.dialects.everySample(json, { receivedAt, isVariableKey });
  }

  private fromFinished(finished: FinishedReading, source: Source): FinishedReading {
    const { device, refusal } = this.devices.ofFinished(finished.device, source);
    if (refusal) return ofSender(finished, refusal, source);
    if (!isReading(finished) || source.tags.length === 0) return { ...finished, device };
    const tags = readTags([...Object.entries(finished.tags ?? {}), ...source.tags]);
    if (tags instanceof Problem) return { device, time: finished.time, ...tags };
    return { ...finished, device, tags };
  }

  private fromSample(given: Sample, source: Source, receivedAt: number): Outcome {
    const { finder } = this;
    const { variables } = this.config;
    const sample = finder.withNamedValue(this.withFrameDecoded(given, receivedAt), source.variable);
    const fields = new Fields(sample, this.dialects.valuePaths);
    const { device, refusal, tags: ownTags = [] } = this.devices.ofSample(sample, fields, source);
    const time = this.readTime(finder.metadata(fields, 'time').value, receivedAt);
    const { sent, marks, problem } = finder.valuesIn(fields);
    if (problem) return { read: assemble({ device, time, values: [problem] }, variables), refusal };

    const tags = this.tagPaths.map(([name, path]) => [name, fields.at(path)] as const);
    const parts = {
      device,
      time,
      id: readText('id', finder.readingId(fields, time !== null)),
      values: sent.map((value, i) => (isProblem(value) ? value : this.readers[i](value))),
      sent,
      marks,
      // The topic's tags come last and so win, since an IoT policy can vouch for a topic.
      tags: readTags([...tags, ...ownTags, ...source.tags]),
    };
    return { read: assemble(parts, variables), refusal };
  }

  /** The user's decoder replaces whatever the network server made of an uplink's bytes. */
  private withFrameDecoded(sample: Sample, receivedAt: number): Sample {
    if (!sample.frame || !this.decodeFrame) return sample;
    const data = this.decodeFrame(sample.frame, receivedAt);
    if (data instanceof Problem) return { ...sample, problem: data };
    return isObject(data) ? { ...sample, fields: flatten(data) } : { ...sample, problem: NOT_ONE };
  }

  /** Values without names: an array in the configured order, or one value for a single variable. */
  private fromBareValues(json: unknown, { device, tags }: Origin): Reading | Unreadable {
    const sent = isList(json) ? json : [json];
    const { length } = this.readers;
    if (sent.length === length && sent.every(isScalar)) {
      const values = this.readers.map((read, i) => read(sent[i]));
      return assemble(
        { device, time: null, values, sent, tags: readTags(tags) },
        this.config.variables,
      );
    }
    const expected = isObject(json)
      ? `in the format ${this.config.payload.format}`
      : `an object, or an array of ${counted(length, 'value')}`;
    return { device, time: null, ...new Problem('malformed', `${quote(json)} is not ${expected}`) };
  }
}

/** The refusal is the sender's, so it leaves no trace in the history of the device that was named. */
function ofSender({ time }: FinishedReading, refusal: Problem, { device }: Origin): Unreadable {
  return { device, time, ...refusal };
}

const NO_RECORDS = new Problem('no-values', 'the message holds no readings');
const NOT_ONE = new Problem('decoder', "the decoder's data for an uplink must be one object");
