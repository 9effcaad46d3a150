import Qty from 'js-quantities';
import { fold } from '../../text.js';
import { UNIT_ALIASES, UNIT_CODES } from './names.js';

/** A value in this unit is `value * factor + offset` in the SI units of `dimension`. */
interface Scale {
  readonly dimension: string;
  readonly factor: number;
  readonly offset: number;
}

/** The symbol for a code such as `CEL`. Any other unit is given back as it is. */
export function unitSymbol(unit: string): string {
  return UNIT_CODES.get(unit) ?? unit;
}

export function isKnownUnit(unit: string): boolean {
  return scaleOf(unit) !== null;
}

/** Undefined if the units measure different things. An unknown unit converts only to itself. */
export function convert(value: number, from: string, to: string): number | undefined {
  if (from === to) return value;
  const [source, target] = [scaleOf(from), scaleOf(to)];
  if (!source || !target) return fold(from) === fold(to) ? value : undefined;
  if (source.dimension !== target.dimension) return undefined;
  const shift = source.offset - target.offset;
  if (source.factor === target.factor && shift === 0) return value;
  const converted = (value * source.factor + shift) / target.factor;
  // Rounding takes off the arithmetic's noise, so that 59 °F is 15 °C and 32 °F is 0 °C.
  return Number((shift === 0 ? converted : Number(converted.toFixed(10))).toPrecision(14));
}

const REMEMBERED_UNITS = 1000;
const scales = new Map<string, Scale | null>();

function scaleOf(unit: string): Scale | null {
  if (unit.length > 32) return null;
  let scale = scales.get(unit);
  if (scale === undefined) {
    if (scales.size >= REMEMBERED_UNITS) scales.clear();
    scale = measure(unit);
    scales.set(unit, scale);
  }
  return scale;
}

const TEMPERATURES = new Map([
  ['tempK', { factor: 1, offset: 0 }],
  ['tempC', { factor: 1, offset: 273.15 }],
  ['tempF', { factor: 5 / 9, offset: (459.67 * 5) / 9 }],
]);

/** Short terms with small powers: js-quantities' parser can take very long over anything else. */
const EXPRESSION = /^(?:1\/)?[a-z]{1,12}(?:\^?-?[1-4])?(?:[*/][a-z]{1,8}(?:\^?-?[1-4])?){0,2}$/i;

function measure(unit: string): Scale | null {
  const spelt = unitSymbol(unit.trim())
    .replace(/[º˚]/, '°')
    .normalize('NFKC')
    .replaceAll('μ', 'u')
    .replaceAll('Ω', 'ohm')
    .replaceAll('−', '-');
  const name =
    UNIT_ALIASES.get(spelt.toLowerCase().replaceAll(' ', '')) ?? spelt.replace(/[ ·.]/g, '*');
  const temperature = TEMPERATURES.get(name);
  if (temperature) return { dimension: 'K', ...temperature };
  // A logarithmic unit is no multiple of any other.
  if (!EXPRESSION.test(name) || /^(dB|decibel)/.test(name)) return null;
  try {
    const base = new Qty(`1 ${name.replace(/^1/, '')}`).toBase();
    return { dimension: dimensionOf(base), factor: base.scalar, offset: 0 };
  } catch {
    return null;
  }
}

function dimensionOf({ numerator, denominator }: Qty): string {
  const powers = new Map<string, number>();
  for (const term of numerator) powers.set(term, (powers.get(term) ?? 0) + 1);
  for (const term of denominator) powers.set(term, (powers.get(term) ?? 0) - 1);
  powers.delete('<1>');
  const terms = [...powers].filter(([, power]) => power !== 0);
  return terms
    .map(([term, power]) => `${term}${power}`)
    .sort()
    .join('');
}
