import { isFault, type Finding } from '../../../model/finding.js';
import { timeBetween } from '../../../model/history.js';
import { newSensor, type Sensor } from '../../../model/sensor.js';
import { BASELINE, SPIKE } from '../../parameters/checks.js';
import type { Observation } from '../check.js';
import { newness } from './experience.js';
import { spreadOver } from './observe.js';

/** A count of readings stops here, where it makes no more difference. */
const MOST_READINGS = 2_000_000;

/** The share of a sensor's steps that are below its large step. */
const LARGE_STEP_QUANTILE = 0.98;

/** Two values are of the same size if they differ by this share at most. */
const SAME_SIZE = 0.1;

/** Records a value in its sensor, after the checks have recorded theirs. Only one that passed is learned from. */
export function recordValue(observation: Observation, finding: Finding | null): void {
  const { sensor, value, step, context } = observation;
  const atFault = isFault(finding) || sensor.noisy;
  if (!isFault(finding)) sensor.trusted = value;
  if (!atFault) learn(observation);
  sensor.largestJump *= 1 - SPIKE.forgetting;
  sensor.faults = atFault ? sensor.faults + 1 : 0;
  sensor.run = step === 0 ? sensor.run + 1 : 1;
  sensor.last = value;
  // The step back from a fault is measured from the last value that passed.
  sensor.lastStep = atFault ? step : observation.change;

  // One long gap moves the usual interval only a little.
  const elapsed = timeBetween(sensor.time, context.time);
  const { interval } = sensor;
  if (elapsed > 0) {
    sensor.interval =
      interval > 0 ? interval + 0.1 * (Math.min(elapsed, 2 * interval) - interval) : elapsed;
  }
  sensor.time = context.time;
}

/** Forgets the sensor's past, so that it learns a new baseline from this value on. */
export function restart({ sensor, value }: Observation): void {
  const { key, time, interval } = sensor;
  Object.assign(sensor, blankSensor(key, value, time), { interval });
}

/** A sensor that is about to get this value as its first. */
export function blankSensor(key: number, value: number, time: number | null): Sensor {
  const sensor = newSensor(key, value, time);
  sensor.readings = sensor.run = 0;
  return sensor;
}

/** Widens the usual range to include the value, however far out it is. */
export function acceptAsReal({ sensor, value, change }: Observation): void {
  sensor.largestJump = Math.max(sensor.largestJump, Math.abs(change));
  sensor.low = Math.min(sensor.low, value);
  sensor.high = Math.max(sensor.high, value);
  // A sensor may rest at zero, however abruptly it got there.
  sensor.atLimit ||= value === 0;
}

function learn(observation: Observation): void {
  const { sensor, value, subject } = observation;
  // If a sensor's only value so far is far from this one, it may have been an error code. Zero is not one.
  const neverMoved = sensor.resolution === 0 && sensor.low !== 0 && sensor.run > 2;
  if ((neverMoved && Math.abs(value / sensor.low - 1) > SAME_SIZE) || hasLearnedJunk(observation))
    restart(observation);
  const readings = (sensor.readings = Math.min(sensor.readings + 1, MOST_READINGS));
  if (readings === 1) {
    sensor.low = sensor.middle = sensor.high = value;
    return;
  }

  // The step back from a fault says nothing about the sensor's own steps.
  const size = sensor.faults > 0 || observation.isBack ? NaN : Math.abs(observation.step);
  if (size > 0 && (sensor.resolution === 0 || size < sensor.resolution)) sensor.resolution = size;
  if (subject.variable.type === 'counter') return;

  const rests = size === 0 && sensor.atLimit;
  const isDark = Math.abs(value) <= BASELINE.limitMargin * sensor.high;
  const weight = Math.max(1 / readings, BASELINE.restingRate);
  sensor.resting += weight * (Number(rests) - sensor.resting);
  sensor.dark += weight * (Number(isDark) - sensor.dark);
  if (!rests && !Number.isNaN(size)) learnStep(observation, size / spreadOver(observation.gap));
  learnRange(observation);
}

/**
 * A value such as 1e200 passes where there is nothing to judge it by. Forgetting would take millions
 * of readings to undo it, and until then the checks would find nothing.
 */
function hasLearnedJunk({ sensor, value }: Observation): boolean {
  const { low, high, largeStep, largestJump, last, drift } = sensor;
  const level = drift ? Math.abs(drift.level) + Math.abs(drift.offset) : 0;
  const learned = Math.max(-low, high, largeStep, largestJump, level);
  const usual = Math.max(Math.abs(value), Math.abs(last), 1);
  // A sensor of any scale can read zero.
  return learned > BASELINE.absurdRatio * usual && value !== 0;
}

/** Tracks the quantile by stochastic approximation, from the largest of the first steps. */
function learnStep({ sensor }: Observation, size: number): void {
  const { readings, largeStep } = sensor;
  const rate = BASELINE.stepRate + 20 / readings;
  if (readings < BASELINE.leastReadings || largeStep === 0) {
    sensor.largeStep = Math.max(largeStep, size);
  } else if (size > largeStep) {
    sensor.largeStep = Math.min(size, largeStep * (1 + rate * LARGE_STEP_QUANTILE));
  } else {
    sensor.largeStep = largeStep * (1 - rate * (1 - LARGE_STEP_QUANTILE));
  }
}

function learnRange({ sensor, value, width, established }: Observation): void {
  const { widening, mostWidening, closing, middleRate, darkShare } = BASELINE;
  sensor.middle += Math.max(1 / sensor.readings, middleRate) * (value - sensor.middle);
  if (!established) {
    // A new or resting sensor shows its range in few values, so none of them is discounted or forgotten.
    sensor.low = Math.min(sensor.low, value);
    sensor.high = Math.max(sensor.high, value);
    return;
  }
  const most = newness(sensor) > 0 ? Infinity : mostWidening * width;
  if (value > sensor.high) sensor.high += Math.min(widening * (value - sensor.high), most);
  if (value < sensor.low) sensor.low -= Math.min(widening * (sensor.low - value), most);
  sensor.high += closing * (value - sensor.high);
  // Every day would lift the low end of a sensor that goes back to zero every night.
  if (sensor.dark < darkShare) sensor.low += closing * (value - sensor.low);
}
