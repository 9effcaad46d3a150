import { timeBetween } from '../../../model/history.js';
import type { Sensor } from '../../../model/sensor.js';
import { clamp } from '../../../maths/numbers.js';
import { BASELINE, SPIKE, STUCK } from '../../parameters/checks.js';
import type { JudgedVariable, Observation, ReadingContext } from '../check.js';
import { isEstablished, newness } from './experience.js';

/** The width of an angle's range: no two directions are further apart. */
const HALF_TURN = 180;

/** Compares a value with its sensor's past, once for all the checks. */
export function observe(
  subject: JudgedVariable,
  context: ReadingContext,
  sent: number,
  sensor: Sensor,
): Observation {
  const { low, high, resolution, readings } = sensor;
  const isAngle = subject.variable.type === 'angle';
  const established = isEstablished(sensor);
  const jitters = subject.variable.type !== 'counter' && isJitter(sensor, sent, established);
  const value = jitters ? sensor.last : sent;
  const step = isAngle ? turn(sensor.last, value) : value - sensor.last;

  const elapsed = timeBetween(sensor.time, context.time);
  const gap = sensor.interval > 0 ? Math.max(1, elapsed / sensor.interval) : 1;
  const isBack = subject.variable.type === 'numeric' && comesBack(sensor, value, gap);
  // If the leap was not withheld it became `trusted`, so measure the way back from the value before it.
  const before = isBack && sensor.leap && sensor.faults === 0 ? sensor.leap.from : sensor.trusted;
  const change = isAngle ? turn(before, value) : value - before;
  const largeStep = Math.max(sensor.largeStep, 1.5 * resolution) * spreadOver(gap);

  const seen = Math.max(high - low, BASELINE.leastSteps * sensor.largeStep, 4 * resolution);
  const ownWidth = seen * (1 + (BASELINE.firstDay - 1) * newness(sensor));
  const usual = isAngle ? HALF_TURN : Math.max(ownWidth, subject.peerWidth);
  const width = usual * subject.leniency;
  const outside = Math.max(value - high, low - value);
  const excess = width > 0 && !isAngle ? outside / width / sideOf(sensor, value) : 0;

  const caution = 1 + BASELINE.caution / Math.max(readings, 1);
  const isInside = excess < -BASELINE.limitMargin && !sensor.atLimit && sensor.stuckAt === null;
  const isUsualStep = step !== 0 && sensor.run <= sensor.longestRun && Math.abs(step) <= largeStep;
  const awaitsRevision = sensor.leap !== null || sensor.repeatsSince !== null;
  const uneventful =
    established && sensor.faults === 0 && isInside && isUsualStep && !awaitsRevision;
  return {
    subject,
    context,
    value,
    jitters,
    sensor,
    step,
    change,
    isBack,
    gap,
    largeStep,
    width,
    excess,
    caution,
    established,
    uneventful,
    mixUp: null,
  };
}

/** Whether a value differs from the last by far less than any step that the sensor has made. */
function isJitter(
  { last, resolution, stuckAt }: Sensor,
  value: number,
  established: boolean,
): boolean {
  const size = Math.abs(value - last);
  // A stuck value that is sent with more digits stays within half a step of itself.
  if (size === 0 || size >= resolution * (stuckAt === last ? 0.6 : STUCK.jitter)) return false;
  // A switch's smallest step is its whole range, so the difference must also be tiny beside the value.
  return established || size < STUCK.jitterOfValue * Math.abs(value);
}

function comesBack({ leap, last }: Sensor, value: number, gap: number): boolean {
  if (!leap || leap.values > SPIKE.readings || gap >= BASELINE.shortGap) return false;
  return Math.abs(value - leap.from) < SPIKE.back * Math.abs(last - leap.from);
}

/** How much further a random walk gets in `gap` intervals than in one. A little jitter counts as none. */
export function spreadOver(gap: number): number {
  return gap > 1.5 ? Math.sqrt(gap) : 1;
}

/** Above 1 for a value on the long side of a skewed range, such as turbidity's, and below 1 on the short side. */
function sideOf({ low, middle, high }: Sensor, value: number): number {
  if (high <= low) return 1;
  const share = clamp((value > middle ? high - middle : middle - low) / (high - low), 0, 1);
  return 1 + BASELINE.skew * (2 * share - 1);
}

/** The shortest turn from one direction to another, in degrees. */
function turn(from: number, to: number): number {
  const angle = (to - from) % (2 * HALF_TURN);
  return Math.abs(angle) > HALF_TURN ? angle - Math.sign(angle) * 2 * HALF_TURN : angle;
}
