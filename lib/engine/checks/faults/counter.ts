import { quantity } from '../../../model/wording.js';
import { DAY, HOUR } from '../../../time.js';
import { COUNTER, STUCK } from '../../parameters/checks.js';
import type { Check, Observation } from '../check.js';
import { outsideBand } from '../finding.js';
import { WEAKER_REASONS, timeIfLater, NO_REVISIONS, revisionSince } from '../hindsight.js';

/** A counter's pace is known after this many readings. Until then no rise is a leap. */
const LEAST_READINGS = 5;

/**
 * A running total that drops, steps back or leaps. After a real reset it goes on rising from the
 * new total, and is then accepted from the reset on. A rollover at a power of ten or two is accepted
 * at once, and so is a reset that comes a day after the last.
 */
export const counter: Check<Observation> = {
  appliesTo: ({ type }) => type === 'counter',

  inspect(observation) {
    if (follows(observation) || progressOf(observation) >= 1) return null;
    if (resetsDaily(observation) || resumes(observation)) return null;
    const { sensor, value } = observation;
    const reach = mostRise(observation, sensor.faults);
    const band = isEarlier(observation)
      ? ([Math.max(sensor.trusted - reach, 0), sensor.trusted] as const)
      : ([sensor.trusted, sensor.trusted + (Number.isFinite(reach) ? reach : 0)] as const);
    const cause = value > band[1] ? 'the counter leapt' : 'the counter went back';
    return outsideBand(observation, 'bad', 'counter', band, cause);
  },

  revise(observation, finding) {
    const { sensor, step } = observation;
    const { variable } = observation.subject;
    const { leap } = sensor;
    if (!leap || finding) return NO_REVISIONS;
    if (resumes(observation) && leap.withheld < leap.values) {
      const detail = `${variable.name} stood at ${quantity(variable, sensor.last)} and then went on from its old total`;
      const glitch = { quality: 'bad', reason: 'counter', detail } as const;
      return revisionSince(observation, leap.since, WEAKER_REASONS, glitch);
    }
    const isReal = step !== 0 && leap.withheld > 0 && goesOn(observation);
    return isReal ? revisionSince(observation, leap.since, ['counter'], null) : NO_REVISIONS;
  },

  update(observation, finding) {
    const { sensor, step, change, gap } = observation;
    const isRise = goesOn(observation);
    followLeap(observation, finding !== null);
    sensor.shift = finding ? { offset: change, progress: progressOf(observation) } : null;
    if (finding || !isRise) return;
    // A counter that has only stood still, as a rain gauge does, shows its step by the first rise that lasts.
    if (sensor.resolution === 0 && sensor.faults > 0 && change > 0) sensor.resolution = change;
    const rise = (isEarlier(observation) ? -step : step) / gap;
    sensor.largeStep = Math.max(rise, sensor.largeStep * (1 - COUNTER.forgetting));
  },
};

/** Whether a value that passed goes on from the last one, and not from the total before a glitch. */
function goesOn(observation: Observation): boolean {
  if (observation.sensor.faults > 0) return progressOf(observation) >= 1;
  return !resumes(observation);
}

/** Keeps a new total open to revision until the counter moves on from it, or goes back to the old one. */
function followLeap(observation: Observation, isWithheld: boolean): void {
  const { sensor, step, context } = observation;
  const { leap } = sensor;
  const since = timeIfLater(observation);
  const withheld = Number(isWithheld);
  if (since === null) sensor.leap = null;
  else if (isWithheld && (!leap || progressOf(observation) === 0))
    sensor.leap = { from: sensor.trusted, since, values: 1, withheld };
  else if (leap && (isWithheld || step === 0) && leap.values < STUCK.hindsight)
    sensor.leap = { ...leap, values: leap.values + 1, withheld: leap.withheld + withheld };
  else {
    if (leap && sensor.last < leap.from / 2 && goesOn(observation)) sensor.resetAt = leap.since;
    sensor.leap = null;
  }
  if (!isWithheld && resetsDaily(observation)) sensor.resetAt = context.time;
}

/** Whether the counter has dropped to about zero a day after its last reset. An hour's room allows for summer time. */
function resetsDaily(observation: Observation): boolean {
  const { sensor, value, change, gap, context } = observation;
  if (change >= 0 || sensor.resetAt === null || context.time === null) return false;
  const isDue = Math.abs(context.time - sensor.resetAt - DAY) <= HOUR + gap * sensor.interval;
  return isDue && value >= 0 && value < sensor.trusted / 2 && value <= mostRise(observation, 0);
}

/** Whether a counter that seemed to stand at a new total has leapt back to where its old one would be. */
function resumes(observation: Observation): boolean {
  const { leap, faults } = observation.sensor;
  if (!leap || faults > 0 || follows(observation)) return false;
  const rise = observation.value - leap.from;
  return rise >= 0 && rise <= mostRise(observation, leap.values);
}

/** A reading that is older than the last must have a lower total. */
function isEarlier({ sensor, context: { time } }: Observation): boolean {
  return time !== null && sensor.time !== null && time < sensor.time;
}

/** The most that the counter can have risen since its last value, or since `skipped` values before that. */
function mostRise({ sensor, gap, caution }: Observation, skipped: number): number {
  if (sensor.readings < LEAST_READINGS) return Infinity;
  const pace = Math.max(sensor.largeStep, sensor.resolution);
  return COUNTER.leap * Math.sqrt(caution) * pace * (gap + skipped);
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
  const { sensor, step } = observation;
  if (!sensor.shift) return 0;
  // A meter that has begun to run faster goes on by rises like the one that was taken for a leap.
  const reach = Math.max(mostRise(observation, 0), 4 * sensor.shift.offset);
  const goesOn = step >= 0 && step <= reach;
  return goesOn ? sensor.shift.progress + 1 / (COUNTER.readings - 1) : 0;
}
