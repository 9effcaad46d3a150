/** A device's history as the ledger stores it. */
import { decode, encode } from '@msgpack/msgpack';
import type { DeviceHistory } from '../../domain/history.js';

export function encodeHistory(history: DeviceHistory): Uint8Array {
  return encode(history);
}

export function decodeHistory(bytes: Uint8Array): DeviceHistory {
  return decode(bytes) as DeviceHistory;
}
