/** Sparkplug B: Protocol Buffers on topics of the form `spBv1.0/group/KIND/node[/device]`. */
import { LRUCache } from 'lru-cache';
import { EARLIEST_TIME } from '../../device-time.js';
import type { Element } from '../../json/elements.js';
import type { Message } from '../../../../model/message.js';
import { isProblem, Problem } from '../../problem.js';
import { byMoment, type Sample } from '../../samples/sample.js';
import { withUnit } from '../../values/quantity.js';
import { birthAt, type Birth, type BirthKey, type WithBirths } from '../births.js';
import { SPARKPLUG_NAMESPACE } from '../../../../config/payload-formats.js';
import { declarationsIn, measurementsIn, type Declarations, type Measurement } from './metrics.js';
import { readPayload, type Payload } from './wire.js';

interface SparkplugTopic {
  readonly kind: 'birth' | 'data' | 'housekeeping';
  /** Undefined on a topic that is not Sparkplug's, where every message is taken for data. */
  readonly sender?: string;
}

/** Enough for data that is read late, from a node that keeps reconnecting. */
const BIRTHS_PER_SENDER = 16;
/** Bytes of births that one reader remembers, over all senders: some thousands of usual ones. */
const BIRTHS_BYTES = 16 * 1024 * 1024;

export const sparkplug = { readTopic, keyIf, brings, reader };

function readTopic(topic: string): SparkplugTopic {
  if (!topic.startsWith(SPARKPLUG_NAMESPACE)) return { kind: 'data' };
  const [, group, type = '', ...node] = topic.split('/');
  if (group === 'STATE' || /^[ND](DEATH|CMD)$/.test(type)) return { kind: 'housekeeping' };
  return { kind: /^[ND]BIRTH$/.test(type) ? 'birth' : 'data', sender: [group, ...node].join('/') };
}

/** The birth that a message is, if it is a readable one. */
function brings(message: Message): Birth | undefined {
  const { payload, receivedAt } = message;
  const key = keyIf('birth', message);
  return key && { ...key, receivedAt, payload: new Uint8Array(payload) };
}

/** Whose a message is and when it was sent, if it is of this kind and can be read. */
function keyIf(wanted: SparkplugTopic['kind'], message: Message): BirthKey | undefined {
  const { kind, sender } = readTopic(message.topic);
  if (kind !== wanted || sender === undefined) return undefined;
  const payload = parse(message.payload);
  return payload instanceof Problem ? undefined : { sender, time: sentAt(payload, message) };
}

function sentAt({ timestamp = 0 }: Payload, { receivedAt }: Message): number {
  return timestamp < EARLIEST_TIME ? receivedAt : timestamp;
}

function parse(bytes: Uint8Array): Payload | Problem {
  try {
    const payload = readPayload(bytes);
    if (payload.uuid !== 'SPBV1.0_COMPRESSED') return payload;
    return new Problem('malformed', 'the payload is compressed: turn that off at the edge node');
  } catch {
    return new Problem('malformed', 'the payload is not Sparkplug B');
  }
}

function reader(): (message: WithBirths) => Element | Problem {
  const bySender = new LRUCache<string, readonly Birth[]>({
    maxSize: BIRTHS_BYTES,
    sizeCalculation: (births) =>
      births.reduce((sum, { sender, payload }) => sum + sender.length + payload.length + 1, 0),
  });
  return (message) => {
    const known = message.births ?? bySender.get(readTopic(message.topic).sender ?? '') ?? [];
    const birth = message.births ? undefined : brings(message);
    if (birth) bySender.set(birth.sender, [...known, birth].slice(-BIRTHS_PER_SENDER));
    return read(message, known);
  };
}

/** A birth's values are read too, since a value that never changes is sent nowhere else. */
function read(message: Message, known: readonly Birth[]): Element | Problem {
  const payload = parse(message.payload);
  if (payload instanceof Problem) return payload;
  const { kind, sender = '' } = readTopic(message.topic);
  const timing = { time: sentAt(payload, message), receivedAt: message.receivedAt };
  const births = known.filter((birth) => birth.sender === sender);
  const declared =
    kind === 'birth' ? declarationsIn(payload.metrics) : declarationsOf(birthAt(births, timing));
  const measurements = measurementsIn(payload.metrics, declared);
  if (measurements instanceof Problem) return measurements;

  const timed = measurements.map((one) => ({ ...one, time: one.time ?? payload.timestamp }));
  const names = [...declared.values(), ...measurements].flatMap(({ name }) => name ?? []);
  const allPaths = [...new Set(names)];
  const samples = byMoment(timed).map((moment) => ({ ...sampleOf(moment), allPaths }));
  return { json: {}, samples, mayBeEmpty: kind === 'birth', bytes: () => message.payload };
}

const parsedBirths = new WeakMap<Birth, Declarations>();

function declarationsOf(birth: Birth | undefined): Declarations {
  if (!birth) return new Map();
  let declared = parsedBirths.get(birth);
  if (!declared) {
    const payload = parse(birth.payload);
    declared = declarationsIn(payload instanceof Problem ? [] : payload.metrics);
    parsedBirths.set(birth, declared);
  }
  return declared;
}

/** Its excerpt is plain JSON with the names filled in, so it can be read again without the birth. */
function sampleOf(measurements: readonly Measurement[]): Sample {
  const { time } = measurements[0];
  const written = measurements.map(({ name, value, unit, mark }) => {
    const quality = mark && (mark.quality === 'bad' ? 'BAD' : 'UNCERTAIN');
    return [name, (unit ?? quality) ? { value, unit, quality } : value] as const;
  });
  return {
    root: {},
    fields: new Map(
      measurements.map(({ name, value, unit }) => [
        name,
        isProblem(value) ? value : withUnit(value, unit),
      ]),
    ),
    marks: new Map(measurements.flatMap(({ name, mark }) => (mark ? [[name, mark]] : []))),
    // A metric may be called `device`, `time` or `id`, and is none of the three.
    device: null,
    time: time ?? null,
    id: null,
    isPart: true,
    excerpt: { timestamp: time, ...Object.fromEntries(written) },
  };
}
