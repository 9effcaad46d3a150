import { newDevice, type Device } from '../../lib/engine/device.js';
import { deviceFormat } from '../../lib/store/shards/formats/index.js';

/** What a checkpoint keeps of a device with these fields. */
export const storedBytes = (fields: Partial<Device>) =>
  deviceFormat.write({ ...newDevice('d'), ...fields });

export const storedAgain = (fields: Partial<Device>) =>
  deviceFormat.read(deviceFormat.version, storedBytes(fields));
