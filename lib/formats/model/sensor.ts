/**
 * A sensor in about 65 bytes. A device's history is written with every message and a write is billed
 * by the kilobyte, so only the values that are compared for equality are kept exactly. Other levels
 * are kept as differences from the trusted value.
 */
import type { Sensor } from '../../domain/sensor.js';
import type { CompactReader, CompactWriter } from './compact.js';

// The bytes of a real number. An average that moves by a ten-thousandth at a time needs FINE.
const EXACT = 8;
const FINE = 4;
const ROUGH = 3;

/** @param now The time of the device's last reading, which is usually the sensor's too. */
export function writeSensor(out: CompactWriter, sensor: Sensor, now: number | null): void {
  const { time, trusted, last, stuckAt, shift, visited, drift } = sensor;
  const hasOwnTime = time !== null && time !== now;
  const hasJumped = sensor.largestJump > 0;
  const rests = sensor.resting > 0;
  out.flags(
    ...[
      sensor.atLimit,
      hasJumped,
      rests,
      drift !== null,
      hasOwnTime,
      time === null,
      last !== trusted,
    ],
    ...[sensor.noisy, shift !== null, visited !== null, drift?.drifting ?? false, stuckAt !== null],
  );
  for (const count of [sensor.key, sensor.readings, sensor.faults, sensor.run, sensor.longestRun])
    out.count(count);
  if (hasOwnTime) out.real(time, EXACT);
  out.real(trusted, EXACT);
  if (last !== trusted) out.real(last, EXACT);
  for (const level of [sensor.low, sensor.middle, sensor.high]) out.real(level - trusted, FINE);
  out.real(sensor.largeStep, FINE);
  for (const size of [sensor.interval, sensor.lastStep, sensor.resolution, sensor.roughness])
    out.real(size, ROUGH);
  if (hasJumped) out.real(sensor.largestJump, FINE);
  if (rests) out.real(sensor.resting, FINE);
  if (stuckAt !== null) out.real(stuckAt, EXACT);
  if (shift) for (const part of [shift.offset, shift.progress]) out.real(part, FINE);
  if (visited) {
    out.real(visited.level - trusted, FINE);
    out.count(visited.times);
  }
  if (drift) {
    for (const part of [drift.hours, drift.once - trusted, drift.level - trusted, drift.deviation])
      out.real(part, ROUGH);
    out.real(drift.offset, FINE);
  }
}

export function readSensor(input: CompactReader, now: number | null): Sensor {
  const [atLimit, hasJumped, rests, hasDrift, hasOwnTime, hasNoTime, hasOwnLast, ...more] =
    input.flags(12);
  const [noisy, hasShift, hasVisited, drifting, wasStuck] = more;
  const [key, readings, faults, run, longestRun] = Array.from({ length: 5 }, () => input.count());
  const time = hasOwnTime ? input.real(EXACT) : hasNoTime ? null : now;
  const trusted = input.real(EXACT);
  const last = hasOwnLast ? input.real(EXACT) : trusted;
  const [low, middle, high] = Array.from({ length: 3 }, () => trusted + input.real(FINE));
  const largeStep = input.real(FINE);
  const [interval, lastStep, resolution, roughness] = Array.from({ length: 4 }, () =>
    input.real(ROUGH),
  );
  const largestJump = hasJumped ? input.real(FINE) : 0;
  const resting = rests ? input.real(FINE) : 0;
  const stuckAt = wasStuck ? input.real(EXACT) : null;
  const shift = hasShift ? { offset: input.real(FINE), progress: input.real(FINE) } : null;
  const visited = hasVisited ? { level: trusted + input.real(FINE), times: input.count() } : null;
  const drift = hasDrift
    ? {
        hours: input.real(ROUGH),
        once: trusted + input.real(ROUGH),
        level: trusted + input.real(ROUGH),
        deviation: input.real(ROUGH),
        offset: input.real(FINE),
        drifting,
      }
    : null;
  return {
    key,
    readings,
    time,
    interval,
    last,
    lastStep,
    trusted,
    faults,
    low,
    middle,
    high,
    largeStep,
    resolution,
    largestJump,
    run,
    longestRun,
    atLimit,
    stuckAt,
    resting,
    roughness,
    noisy,
    shift,
    visited,
    drift,
  };
}
