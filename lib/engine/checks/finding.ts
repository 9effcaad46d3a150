import type { Variable } from '../../config/variables.js';
import type { Finding } from '../../model/finding.js';
import type { Value } from '../../model/values.js';
import { band, quantity } from '../../model/wording.js';
import type { Observation } from './check.js';
import type { Reason } from './reasons.js';

/** A finding whose detail is the variable's name, its value and then `words`. */
export function findingOf(
  variable: Variable,
  value: Value,
  quality: Finding['quality'],
  reason: Reason,
  words: string,
  expected: Finding['expected'] = null,
): Finding {
  const detail = `${variable.name} ${quantity(variable, value)} ${words}`;
  return { variable: variable.name, quality, reason, value, expected, detail };
}

/** The same for an observed value. */
export function findingOn(
  { subject: { variable }, value }: Observation,
  quality: Finding['quality'],
  reason: Reason,
  words: string,
): Finding {
  return findingOf(variable, value, quality, reason, words);
}

/**
 * A finding that the value is outside a band. If `wanted` contains the value, the sensor's usual range is
 * quoted instead, and if that does too, no band is.
 * @param cause An explanation to add.
 */
export function outsideBand(
  { value, sensor, subject: { variable } }: Observation,
  quality: Finding['quality'],
  reason: Reason,
  wanted: readonly [low: number, high: number],
  cause?: string,
): Finding {
  const expected =
    [wanted, [sensor.low, sensor.high]]
      .map(([low, high]) => band(variable, low, high, value))
      .find((ends) => ends && (value < ends[0] || value > ends[1])) ?? null;
  const words = expected
    ? `where ${expected[0]} to ${quantity(variable, expected[1])} was expected`
    : `is out of line with its past`;
  return findingOf(
    variable,
    value,
    quality,
    reason,
    cause ? `${words}: ${cause}` : words,
    expected,
  );
}

/** The sensor's usual range and a step more, and no lower than 0 for a sensor that has never been. */
export function usualBand({ sensor }: Observation): [low: number, high: number] {
  const margin = Math.max(sensor.largeStep, sensor.resolution);
  const low = Math.min(sensor.low, sensor.trusted);
  const high = Math.max(sensor.high, sensor.trusted);
  return [low < 0 ? low - margin : Math.max(low - margin, 0), high + margin];
}

/** The values within `reach` of the sensor's last trusted one. */
export function nearTrusted({ sensor }: Observation, reach: number): [low: number, high: number] {
  const low = sensor.trusted - reach;
  return [sensor.low < 0 || sensor.trusted < 0 ? low : Math.max(low, 0), sensor.trusted + reach];
}
