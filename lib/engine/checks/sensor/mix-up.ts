/** Shifts that a mistake explains: a sensor has changed its unit, or two have changed places. */
import type { MixUp, Sensor, Shift } from '../../../model/sensor.js';
import { unitOf } from '../../../model/units/recorded.js';
import { MIX_UP, SPIKE } from '../../parameters/checks.js';
import type { SuddenChange, Observation } from '../check.js';
import { isCorroborated, jumpedOut } from './corroboration.js';
import { newness } from './experience.js';

interface Conversion {
  /** What a right value is multiplied by, and what is then added. */
  readonly factor: number;
  readonly offset: number;
  /** For a change of temperature scale, the variable's own unit. */
  readonly from?: string;
  readonly words: string;
}

const scaled = (factor: number, share: string): Conversion => ({
  factor,
  offset: 0,
  words: `its values are about ${share} what they were, as if their unit had changed by a factor of ${factor < 1 ? 1 / factor : factor}`,
});

const heat = (factor: number, offset: number, from: string, to: string): Conversion => ({
  ...{ factor, offset, from },
  words: `its values look like ${to} where they were ${from === '°C' ? 'Celsius (°C)' : 'Fahrenheit (°F)'}, as if their unit had changed`,
});

/** These names are stored in `Sensor.shift`, so they must not change. */
const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  '°F': heat(1.8, 32, '°C', 'Fahrenheit (°F)'),
  '°C': heat(1 / 1.8, -32 / 1.8, '°F', 'Celsius (°C)'),
  K: heat(1, 273.15, '°C', 'kelvins'),
  '/10': scaled(0.1, 'a tenth of'),
  '/100': scaled(0.01, 'a hundredth of'),
  '/1000': scaled(0.001, 'a thousandth of'),
  x10: scaled(10, '10 times'),
  x100: scaled(100, '100 times'),
  x1000: scaled(1000, '1,000 times'),
};

/** The names by which a variable with no unit is taken for a temperature. */
const TEMPERATURE = /temp|therm|dew|^t\d*$/i;

/** In words, the mistake that explains a shift, if one does. */
export function causeOf({ conversion, swappedWith }: MixUp): string | undefined {
  if (swappedWith !== undefined) return `it seems to have been swapped with ${swappedWith}`;
  return conversion === undefined ? undefined : CONVERSIONS[conversion].words;
}

/** The mistake that would have taken a healthy sensor to this value, if there is one. */
export function findMixUp(observation: Observation): MixUp | null {
  if (!observation.established || observation.step === 0) return null;
  const { observations, suddenChanges } = observation.context;
  const other = hasLeapt(observation) && observations.find((each) => areSwapped(observation, each));
  if (other) return { swappedWith: other.subject.variable.name };
  const conversion = conversionOf(observation);
  if (conversion === undefined) return null;
  // Among the many changes of a machine that starts, one can fit by chance.
  const isExplained = ({ subject }: SuddenChange): boolean =>
    observations.some((each) => each?.subject === subject && conversionOf(each) !== undefined);
  return isCorroborated(observation) && !suddenChanges.every(isExplained) ? null : { conversion };
}

/** Whether the mistake that explained a shift explains this value as well. */
export function stillExplains(observation: Observation, shift: Shift): boolean {
  const { sensor, value, step, context } = observation;
  const { conversion: name, swappedWith } = shift;
  if (swappedWith !== undefined) {
    const other = context.observations.find((each) => each?.subject.variable.name === swappedWith);
    const isMended = hasLeapt(observation, step) && step * shift.offset < 0;
    if (isMended || !other) return !isMended;
    return isNear(other.sensor, value) && Math.max(observation.excess, other.excess) > 0;
  }
  if (name === undefined) return false;
  const conversion = CONVERSIONS[name];
  const right = undone(conversion, value);
  const isMended = Math.abs(value - undone(conversion, sensor.last)) < Math.abs(step) / 2;
  if (isMended || !isNear(sensor, right)) return false;
  // Near zero, any factor would fit.
  return conversion.from !== undefined || (right > sensor.low / 4 && observation.excess > -0.1);
}

/** Whether a value is no further from a sensor's usual range than that is wide. */
function isNear({ low, high }: Sensor, value: number): boolean {
  return Math.max(low - value, value - high) < high - low;
}

function undone({ factor, offset }: Conversion, value: number): number {
  return (value - offset) / factor;
}

function conversionOf(observation: Observation): string | undefined {
  const { sensor, value, excess } = observation;
  if (excess <= 0 || sensor.faults > 0 || !observation.established) return undefined;
  // A fall by a factor can be a small step beside a wide range, and so no jump.
  const hasFallen = value > 0 && value < sensor.low / 1.5 && newness(sensor) === 0;
  if (!hasFallen && !jumpedOut(observation)) return undefined;
  return Object.keys(CONVERSIONS).find((name) => fits(observation, CONVERSIONS[name]));
}

function fits({ sensor, value, largeStep, subject }: Observation, conversion: Conversion): boolean {
  const { low, high, trusted } = sensor;
  const { from, factor } = conversion;
  const right = undone(conversion, value);
  // After a long gap, a large step is wide enough for anything to fit.
  if (Math.abs(right - trusted) > Math.min(MIX_UP.steps * largeStep, high - low)) return false;
  if (from) {
    const unit = unitOf(subject.variable);
    return unit ? unit === from : TEMPERATURE.test(subject.variable.name);
  }
  // A sensor whose own range spans the factor could have done this by itself.
  const isBeyondRange = high < low * Math.max(factor, 1 / factor);
  return isBeyondRange && right < trusted * MIX_UP.ratio && right > trusted / MIX_UP.ratio;
}

function hasLeapt({ change, largeStep }: Observation, by = change): boolean {
  return Math.abs(by) > SPIKE.sheerSteps * largeStep;
}

/** Whether each has leapt to where the other was, and one at least has left its own range by it. */
function areSwapped(one: Observation, other: Observation | null): boolean {
  if (!other || other === one || !other.established || !hasLeapt(other)) return false;
  const reach = MIX_UP.steps * Math.max(one.largeStep, other.largeStep);
  const isAt = ({ value }: Observation, { sensor }: Observation): boolean =>
    sensor.faults === 0 && Math.abs(value - sensor.trusted) <= reach;
  return isAt(one, other) && isAt(other, one) && Math.max(one.excess, other.excess) > 0;
}
