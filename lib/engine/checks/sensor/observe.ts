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
  // A leap that passed at first is the last trusted value, and the way back is no change.
  const before = isBack && sensor.leap && sensor.faults === 0 ? sensor.leap.from : sensor.trusted;
  const change = isAngle ? turn(before, value) : value - before;
  const largeStep = Math.max(sensor.largeStep, 1.5 * resolution) * spreadOver(gap);

  const seen = Math.max(high - low, BASELINE.leastSteps * sensor.largeStep, 4 * resolution);
  const own = seen * (1 + (BASELINE.firstDay - 1) * newness(sensor));
  const usual = isAngle ? HALF_TURN : Math.max(own, context.peers.width(subject.key));
  const width = usual * subject.leniency;
  const outside = Math.max(value - high, low - value);
  const excess = width > 0 && !isAngle ? outside / width / sideOf(sensor, value) : 0;

  const caution = 1 + BASELINE.caution / Math.max(readings, 1);
  const isInside = excess < -BASELINE.limitMargin && !sensor.atLimit && sensor.stuckAt === null;
  const isUsualStep = step !== 0 && sensor.run <= sensor.longestRun && Math.abs(step) <= largeStep;
  const hasQuestion = sensor.leap !== null || sensor.repeatsSince !== null;
  const uneventful = established && sensor.faults === 0 && isInside && isUsualStep && !hasQuestion;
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
  // More digits of the same value are within half a step of it.
  if (size === 0 || size >= resolution * (stuckAt === last ? 0.6 : STUCK.jitter)) return false;
  // A switch's smallest step is its whole range, so it says nothing of the digits that are measured.
  return established || size < STUCK.jitterOfValue * Math.abs(value);
}

function comesBack({ leap, last }: Sensor, value: number, gap: number): boolean {
  if (!leap || leap.values > SPIKE.readings || gap >= 3) return false;
  return Math.abs(value - leap.from) < SPIKE.back * Math.abs(last - leap.from);
}

/** How much further a random walk gets in `gap` intervals than in one. A little jitter counts as none. */
export function spreadOver(gap: number): number {
  return gap > 1.5 ? Math.sqrt(gap) : 1;
}

/** Above 1 for a value on the long side of a skewed envelope, such as turbidity's, and below 1 on the short side. */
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
