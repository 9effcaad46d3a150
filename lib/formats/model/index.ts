/** The model's records. Each is MessagePack that names its own version: `[version, kind, fields]`. */
import { decode, encode } from '@msgpack/msgpack';
import { basisOf } from '../../engine/ams/model/axes.js';
import type { Delta, Snapshot } from '../../engine/ams/model/snapshot.js';
import { DamagedRecordError, Format } from '../format.js';
import { codecOf } from './compact.js';
import { deltaV1, snapshotV1 } from './v1.js';
import { deltaV2, snapshotV2 } from './v2.js';

const snapshotFormat = Format.first('snapshot', codecOf(snapshotV1)).next(snapshotV2);
export const deltaFormat = Format.first('delta', codecOf(deltaV1)).next(deltaV2);

export function encodeSnapshot(snapshot: Snapshot): Uint8Array {
  return pack(snapshotFormat, snapshot);
}

export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  const stored = unpack(snapshotFormat, bytes);
  return { ...stored, basis: basisOf(stored.axes) };
}

export function encodeDelta(delta: Delta): Uint8Array {
  return pack(deltaFormat, delta);
}

export function decodeDelta(bytes: Uint8Array): Delta {
  return unpack(deltaFormat, bytes);
}

function pack<T>(format: Format<T>, value: T): Uint8Array {
  return encode([format.version, format.name, format.write(value)]).slice();
}

function unpack<T>(format: Format<T>, bytes: Uint8Array): T {
  let version, kind, fields;
  try {
    [version, kind, fields] = decode(bytes) as unknown[];
  } catch (cause) {
    throw new DamagedRecordError(format.name, cause);
  }
  if (kind !== format.name) throw new DamagedRecordError(format.name);
  return format.read(version, fields);
}
