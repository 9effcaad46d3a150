import type { Finding } from '../domain/finding.js';
import { band, interval, quantity } from '../domain/wording.js';
import type { Observation } from './check.js';

/** A finding about an observed value. `words` follow the variable's name and the value. */
export function findingOn(
  { subject: { variable }, value }: Observation,
  quality: Finding['quality'],
  reason: string,
  words: string,
): Finding {
  const detail = `${variable.name} ${quantity(variable, value)} ${words}`;
  return { variable: variable.name, quality, reason, value, expected: null, detail };
}

/** A finding that the value is outside a band. `cause` says why, if the band alone does not. */
export function outsideBand(
  observation: Observation,
  quality: Finding['quality'],
  reason: string,
  [low, high]: readonly [low: number, high: number],
  cause?: string,
): Finding {
  const { variable } = observation.subject;
  const words = `where ${interval(variable, low, high)} was expected${cause ? `: ${cause}` : ''}`;
  return { ...findingOn(observation, quality, reason, words), expected: band(variable, low, high) };
}

/** The sensor's envelope and a step more, and no lower than 0 for a sensor that has never been. */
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
