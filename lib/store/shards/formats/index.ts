/** The records of the shards: what their queues bring, and their checkpoints. */
import type { Checkpoint } from '../checkpoint.js';
import { Format } from '../../../formats/format.js';
import { deviceV1 } from './device.js';
import { checkpointV1, itemsV1, shardMessageV1 } from './shards.js';

export const shardMessageFormat = Format.first('message', shardMessageV1);
export const itemsFormat = Format.first('parcel', itemsV1);
export const deviceFormat = Format.first('device', deviceV1);

/** Add a version here whenever a record in its outbox gets one. Devices and parcels carry their own. */
export const checkpointFormat = Format.first('checkpoint', checkpointV1);

/** The first byte is the version. */
export function writeCheckpoint(checkpoint: Checkpoint): Uint8Array {
  return Buffer.concat([
    Uint8Array.of(checkpointFormat.version),
    checkpointFormat.write(checkpoint),
  ]);
}

export function parseCheckpoint(bytes: Uint8Array): Checkpoint {
  return checkpointFormat.read(bytes[0], bytes.subarray(1));
}
