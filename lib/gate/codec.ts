import { decode, encode } from '@msgpack/msgpack';
import { basisOf } from '../ams/model/axes.js';
import type { Categories } from '../ams/model/categories.js';
import type { ByScore, Cluster, Delta, SampledValue, Snapshot } from '../ams/model/snapshot.js';
import { WeirError } from '../errors.js';
import { emptyHistogram, type Histogram } from '../maths/histogram.js';
import { emptyMoments, type Moments } from '../maths/moments.js';
import type { Row } from '../maths/sample.js';

/** Stored snapshots and deltas start with this. Every later release must read every earlier one. */
const FORMAT = 1;

/** How a value is written as MessagePack, and read back. */
interface Codec<T> {
  write(value: T): unknown;
  read(stored: unknown): T;
}

function plain<T>(): Codec<T> {
  return { write: (value) => value, read: (stored) => stored as T };
}

function via<T, Stored>(
  codec: Codec<Stored>,
  to: (value: T) => Stored,
  from: (stored: Stored) => T,
): Codec<T> {
  return { write: (value) => codec.write(to(value)), read: (stored) => from(codec.read(stored)) };
}

function list<T>(item: Codec<T>): Codec<T[]> {
  return {
    write: (values) => values.map((value) => item.write(value)),
    read: (stored) => (stored as unknown[]).map((value) => item.read(value)),
  };
}

function nullable<T>(codec: Codec<T>): Codec<T | null> {
  return {
    write: (value) => (value === null ? null : codec.write(value)),
    read: (stored) => (stored === null ? null : codec.read(stored)),
  };
}

/** Fields are stored by position, so their order here is part of the format. */
function record<T>(fields: { [Key in keyof T]-?: Codec<T[Key]> }): Codec<T> {
  const keys = Object.keys(fields) as (keyof T)[];
  return {
    write: (value) => keys.map((key) => fields[key].write(value[key])),
    read: (stored) =>
      Object.fromEntries(
        keys.map((key, i) => [key, fields[key].read((stored as unknown[])[i])]),
      ) as T,
  };
}

/** As two lists, so that no key, such as `__proto__`, is ever a property's name. */
function map<Key, T>(values: Codec<T[]>): Codec<Map<Key, T>> {
  return via(
    record({ keys: plain<Key[]>(), values }),
    (entries) => ({ keys: [...entries.keys()], values: [...entries.values()] }),
    (stored) => new Map(stored.keys.map((key, i) => [key, stored.values[i]])),
  );
}

/** Single precision, little-endian: half the bytes, and ample for spreads and weights. */
const singles: Codec<Float64Array> = {
  write(values) {
    const view = new DataView(new ArrayBuffer(4 * values.length));
    values.forEach((value, i) => view.setFloat32(4 * i, value, true));
    return new Uint8Array(view.buffer);
  },
  read(stored) {
    const { buffer, byteOffset, byteLength } = stored as Uint8Array;
    const view = new DataView(buffer, byteOffset, byteLength);
    return new Float64Array(byteLength / 4).map((_, i) => view.getFloat32(4 * i, true));
  },
};

const weights = via(
  singles,
  (values: number[]) => Float64Array.from(values),
  (values) => [...values],
);
const doubles = via(
  plain<number[]>(),
  (values: Float64Array) => [...values],
  (values) => Float64Array.from(values),
);

/** The scatter of a single reading is all zeros, and is left out. */
const moments = via(
  record<Moments>({ n: plain(), mean: doubles, scatter: singles }),
  (value: Moments) =>
    value.scatter.some(Boolean) ? value : { ...value, scatter: new Float64Array() },
  (value) =>
    value.scatter.length > 0
      ? value
      : { ...value, scatter: emptyMoments(value.mean.length).scatter },
);

const histogram = via(
  record({ first: plain<number>(), bins: singles }),
  (bins: Histogram) => {
    const first = Math.max(bins.findIndex(Boolean), 0);
    return { first, bins: bins.subarray(first, bins.findLastIndex(Boolean) + 1) };
  },
  ({ first, bins }) => {
    const whole = emptyHistogram();
    whole.set(bins, first);
    return whole;
  },
);

function scores<T>(each: Codec<T>): Codec<ByScore<T>> {
  return record<ByScore<T>>({ level: each, step: each, total: each });
}

const counts = map<number, number>(plain());
const categories: Codec<Categories> = map(list(map<string, number>(weights)));
const rows = list(record<Row>({ key: plain(), z: singles }));
const newVariables = map<string, SampledValue[]>(
  list(list(record<SampledValue>({ key: plain(), value: plain() }))),
);
const clusters = list(record<Cluster>({ name: plain(), moments, categories, sample: rows }));

const snapshot = record<Omit<Snapshot, 'basis'>>({
  exchanges: plain(),
  adoptions: plain(),
  axes: list(
    record({
      name: plain(),
      meaning: plain(),
      centre: plain(),
      scale: plain(),
      resolution: plain(),
      signed: plain(),
    }),
  ),
  dimension: plain(),
  freshness: plain(),
  warmUpDrift: plain(),
  extraVariance: plain(),
  clusters,
  categories,
  steps: moments,
  scores: scores(histogram),
  paper: plain(),
  newVariables,
  sampledDevices: list(
    record({ key: plain(), lastHeard: plain(), mostlyOutliers: plain(), lastDrifted: plain() }),
  ),
  regimeCandidate: nullable(
    record({ exchanges: plain(), judged: plain(), outliers: plain(), sample: rows }),
  ),
});

const delta = record<Delta>({
  basis: plain(),
  paper: plain(),
  judged: plain(),
  outliers: plain(),
  seen: plain(),
  clusters,
  categories,
  steps: moments,
  scores: scores(counts),
  newVariables,
  devices: counts,
  drifting: counts,
  outlierSample: rows,
});

function pack<T>(kind: string, codec: Codec<T>, value: T): Uint8Array {
  return encode([FORMAT, kind, codec.write(value)]).slice();
}

function unpack<T>(kind: string, codec: Codec<T>, bytes: Uint8Array): T {
  let format: unknown;
  try {
    const stored = decode(bytes) as unknown[];
    format = stored[0];
    if (format === FORMAT && stored[1] === kind) return codec.read(stored[2]);
  } catch (cause) {
    throw new WeirError(`The stored ${kind} is damaged.`, { cause });
  }
  throw new WeirError(
    typeof format === 'number' && format > FORMAT
      ? `The stored ${kind} has format ${format}, which needs a newer release of Weir.`
      : `The stored ${kind} is damaged.`,
  );
}

export function encodeSnapshot(value: Snapshot): Uint8Array {
  return pack('snapshot', snapshot, value);
}

export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  const stored = unpack('snapshot', snapshot, bytes);
  return { ...stored, basis: basisOf(stored.axes) };
}

export function encodeDelta(value: Delta): Uint8Array {
  return pack('delta', delta, value);
}

export function decodeDelta(bytes: Uint8Array): Delta {
  return unpack('delta', delta, bytes);
}
