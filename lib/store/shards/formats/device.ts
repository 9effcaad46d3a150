/**
 * A device's state. Every number is kept exactly, so that a verdict never depends on where a batch
 * ended. Sensors are most of it, and are stored by position.
 */
import { Decoder, Encoder } from '@msgpack/msgpack';
import type { DeviceHistory } from '../../../model/history.js';
import type { LastValue, TimedValue } from '../../../model/last-values.js';
import { newSensor, type Sensor } from '../../../model/sensor.js';
import { newDevice, type Device } from '../../../engine/device.js';
import type { Codec } from '../../../formats/format.js';

/** A sensor that was stored with fewer fields gets `newSensor`'s values for the rest. */
const SENSOR_FIELDS = Object.keys(newSensor(0, 0, null)) as (keyof Sensor)[];

type StoredValue = [TimedValue['value'], time: number, TimedValue['quality']];
/** `true`: what was sent passed. */
type StoredLast = [key: number, sent: StoredValue, passed: StoredValue | true | null];

interface StoredHistory extends Omit<DeviceHistory, 'sensors' | 'backlog'> {
  readonly sensors: (unknown[] | null)[];
  readonly backlog: [StoredHistory, inARow: number, keptFor: number] | null;
}

type Stored = Omit<Device, 'history' | 'values'> & {
  history: StoredHistory;
  values: (StoredLast | null)[];
};

/** A step can pack thousands of devices, and these keep their buffer and their keys from one to the next. */
const [encoder, decoder] = [new Encoder({ ignoreUndefined: true }), new Decoder()];

export const deviceV1: Codec<Device, Uint8Array> = {
  read(bytes) {
    const { history, values, ...rest } = decoder.decode(bytes as Uint8Array) as Stored;
    const device = Object.assign(newDevice(rest.health.device), rest);
    device.history = readHistory(history);
    device.values = values.map((last) => last && readLast(last));
    return device;
  },
  write(device) {
    const values = device.values.map((last) => last && writeLast(last));
    const stored: Stored = { ...device, history: writeHistory(device.history), values };
    return encoder.encode(stored);
  },
};

function writeHistory({ sensors = [], backlog, ...rest }: DeviceHistory): StoredHistory {
  return {
    ...rest,
    sensors: sensors.map((sensor) => sensor && SENSOR_FIELDS.map((field) => sensor[field])),
    backlog: backlog ? [writeHistory(backlog.history), backlog.inARow, backlog.keptFor] : null,
  };
}

function readHistory({ sensors, backlog, ...rest }: StoredHistory): DeviceHistory {
  const readSensor = (stored: unknown[]): Sensor => {
    const sensor: Record<keyof Sensor, unknown> = newSensor(0, 0, null);
    stored.forEach((value, i) => (sensor[SENSOR_FIELDS[i]] = value));
    return sensor as Sensor;
  };
  return {
    ...rest,
    sensors: sensors.map((sensor) => sensor && readSensor(sensor)),
    backlog: backlog && {
      history: readHistory(backlog[0]),
      inARow: backlog[1],
      keptFor: backlog[2],
    },
  };
}

function writeLast({ key, sent, passed }: LastValue): StoredLast {
  const stored = ({ value, time, quality }: TimedValue): StoredValue => [value, time, quality];
  return [key, stored(sent), passed === sent || (passed && stored(passed))];
}

function readLast([key, first, second]: StoredLast): LastValue {
  const timed = ([value, time, quality]: StoredValue): TimedValue => ({ value, time, quality });
  const sent = timed(first);
  return { key, sent, passed: second === true ? sent : second && timed(second) };
}
