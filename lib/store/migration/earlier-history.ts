/** A device's history as format 2 packed it. */
import { decode } from '@msgpack/msgpack';
import { newHistory, type DeviceHistory } from '../../model/history.js';
import { newSensor, type Sensor } from '../../model/sensor.js';
import { CompactReader } from './compact.js';

/** The bytes of a real number. */
const [EXACT, FINE, ROUGH] = [8, 4, 3];

type Stored = [
  numbers: Uint8Array,
  runs: DeviceHistory['runs'],
  backlog: [history: Uint8Array, inARow: number, keptFor: number] | null,
];

export function decodeHistory(packed: Uint8Array): DeviceHistory {
  const [numbers, runs, late] = decode(packed) as Stored;
  const input = new CompactReader(numbers);
  const [hasTime, isPlaced, apart] = input.flags(3);
  const time = hasTime ? input.real(8) : null;
  const [basis, interval, , partial] = Array.from({ length: 4 }, () => input.count());
  const [excursion, readings, recent, usual] = Array.from({ length: 4 }, () => input.integer());
  return {
    ...newHistory(),
    basis,
    time,
    interval,
    track: input.list(() => input.integer()),
    levels: [readings, recent, usual],
    runs,
    sensors: input.list(() => readSensor(input, time)),
    apart: isPlaced ? apart : null,
    excursion,
    partial,
    backlog: late && { history: decodeHistory(late[0]), inARow: late[1], keptFor: late[2] },
  };
}

/** @param now The time of the device's last reading, which is usually the sensor's too. */
function readSensor(input: CompactReader, now: number | null): Sensor {
  const [atLimit, hasJumped, rests, hasDrift, hasOwnTime, hasNoTime, hasOwnLast, ...more] =
    input.flags(12);
  const [noisy, hasShift, hasVisited, drifting, wasStuck] = more;
  const [key, readings, faults, run, longestRun] = Array.from({ length: 5 }, () => input.count());
  const time = hasOwnTime ? input.real(EXACT) : hasNoTime ? null : now;
  const trusted = input.real(EXACT);
  const last = hasOwnLast ? input.real(EXACT) : trusted;
  // The fields are in the order in which they were stored.
  return {
    ...newSensor(key, last, time),
    ...{ readings, faults, run, longestRun, trusted, atLimit, noisy },
    low: trusted + input.real(FINE),
    middle: trusted + input.real(FINE),
    high: trusted + input.real(FINE),
    largeStep: input.real(FINE),
    interval: input.real(ROUGH),
    lastStep: input.real(ROUGH),
    resolution: input.real(ROUGH),
    roughness: input.real(ROUGH),
    largestJump: hasJumped ? input.real(FINE) : 0,
    resting: rests ? input.real(FINE) : 0,
    stuckAt: wasStuck ? input.real(EXACT) : null,
    shift: hasShift ? { offset: input.real(FINE), progress: input.real(FINE) } : null,
    visited: hasVisited ? { level: trusted + input.real(FINE), times: input.count() } : null,
    drift: hasDrift
      ? {
          hours: input.real(ROUGH),
          once: trusted + input.real(ROUGH),
          level: trusted + input.real(ROUGH),
          deviation: input.real(ROUGH),
          offset: input.real(FINE),
          drifting,
        }
      : null,
  };
}
