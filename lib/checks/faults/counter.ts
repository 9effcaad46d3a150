import type { Check, Observation } from '../check.js';
import { outsideBand } from '../finding.js';

/** A counter's pace is known after this many readings. Until then no rise is a leap. */
const LEAST_READINGS = 5;

/**
 * A running total that drops, steps back or leaps. After a real reset it goes on rising from the
 * new total, and is then accepted. A rollover at a power of ten or two is accepted at once.
 */
export const counter: Check<Observation> = {
  appliesTo: ({ type }) => type === 'counter',

  inspect(observation) {
    if (follows(observation) || progressOf(observation) >= 1) return null;
    const { sensor, value } = observation;
    const reach = mostRise(observation, sensor.faults);
    const band = isEarlier(observation)
      ? ([Math.max(sensor.trusted - reach, 0), sensor.trusted] as const)
      : ([sensor.trusted, sensor.trusted + (Number.isFinite(reach) ? reach : 0)] as const);
    const cause = value > band[1] ? 'the counter leapt' : 'the counter went back';
    return outsideBand(observation, 'bad', 'counter', band, cause);
  },

  update(observation, finding) {
    const { sensor, step, change, gap, context } = observation;
    const goesOn = sensor.faults === 0 || progressOf(observation) >= 1;
    sensor.shift = finding ? { offset: change, progress: progressOf(observation) } : null;
    if (finding || !goesOn) return;
    const rise = (isEarlier(observation) ? -step : step) / gap;
    sensor.largeStep = Math.max(
      rise,
      sensor.largeStep * (1 - context.parameters.counter.forgetting),
    );
  },
};

/** A reading that is older than the last must have a lower total. */
function isEarlier({ sensor, context: { time } }: Observation): boolean {
  return time !== null && sensor.time !== null && time < sensor.time;
}

/** The most that the counter can have risen since its last value, or since `skipped` values before that. */
function mostRise({ sensor, gap, caution, context }: Observation, skipped: number): number {
  if (sensor.readings < LEAST_READINGS) return Infinity;
  const pace = Math.max(sensor.largeStep, sensor.resolution);
  return context.parameters.counter.leap * Math.sqrt(caution) * pace * (gap + skipped);
}

/** Whether the value can follow from the last trusted one. */
function follows(observation: Observation): boolean {
  const { sensor, value, change } = observation;
  const reach = mostRise(observation, sensor.faults);
  const rise = isEarlier(observation) ? -change : change;
  if (rise >= 0) return rise <= reach;
  if (value <= 0 || reach === Infinity) return false;
  return [10, 2].some((base) => {
    const limit = base ** Math.ceil(Math.log(sensor.trusted) / Math.log(base));
    return limit - sensor.trusted + value <= reach && -change > limit / 2;
  });
}

/** From 0 to 1, how long the counter has been going on from a new total. */
function progressOf(observation: Observation): number {
  const { sensor, step, context } = observation;
  if (!sensor.shift) return 0;
  // A meter that has begun to run faster goes on by rises like the one that was taken for a leap.
  const reach = Math.max(mostRise(observation, 0), 4 * sensor.shift.offset);
  const goesOn = step >= 0 && step <= reach;
  return goesOn ? sensor.shift.progress + 1 / (context.parameters.counter.readings - 1) : 0;
}
