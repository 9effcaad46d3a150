import { convert } from '../model/units/convert.js';
import { iso } from '../time.js';
import { isDated, newestFirst, type FactEvent } from './event.js';
import type { SummaryFact } from './notification.js';

/** One or more events that have been fused: the newest of them, and what the rest added. */
export interface FusedFact {
  readonly event: FactEvent;
  readonly count: number;
  /** For a number: the lowest and the highest value, in the unit of `event`. */
  readonly range: readonly [number, number] | null;
  /** Whether it has had more than one value. */
  readonly changed: boolean;
  /** The time of the oldest. Default: that of `event`. */
  readonly since?: number;
}

export function fusedFactOf(event: FactEvent): FusedFact {
  const { value } = event.fact;
  const range = typeof value === 'number' ? ([value, value] as const) : null;
  return { event, count: 1, range, changed: false };
}

/** Puts the newest first. */
export function byAge(a: FusedFact, b: FusedFact): number {
  return newestFirst(a.event, b.event);
}

/** Fuses two facts into one. It is commutative, and associative among facts of one unit. */
export function merge(a: FusedFact, b: FusedFact): FusedFact {
  const swap = byAge(a, b) > 0;
  const newer = swap ? b : a;
  const older = swap ? a : b;
  return {
    event: newer.event,
    count: a.count + b.count,
    range: widen(newer.range, rangeIn(newer.event.fact.unit, older)),
    changed: a.changed || b.changed || !sameValue(newer, older),
    since: Math.min(a.since ?? a.event.at, b.since ?? b.event.at),
  };
}

/** Publishers round, so 21.1 °C and 70 °F (21.11 °C) are one temperature. */
const UNIT_TOLERANCE = 1e-3;

/** Whether two facts have equal values, or equal quantities in different units. */
export function sameValue(
  { event: { fact: a } }: FusedFact,
  { event: { fact: b } }: FusedFact,
): boolean {
  if (a.unit === b.unit) return a.value === b.value;
  if (typeof a.value !== 'number' || typeof b.value !== 'number') return false;
  // On the scale with the smaller numbers, 0.1% is not inflated by an offset such as kelvin's.
  const [small, large] = Math.abs(a.value) <= Math.abs(b.value) ? [a, b] : [b, a];
  const expected = Number(small.value);
  const converted = inUnit(Number(large.value), large.unit, small.unit);
  return Math.abs(converted - expected) <= UNIT_TOLERANCE * Math.abs(expected) + 1e-9;
}

/** NaN where the units do not measure the same thing. */
function inUnit(value: number, from: string | undefined, to: string | undefined): number {
  if (from === undefined || to === undefined) return NaN;
  return convert(value, from, to) ?? NaN;
}

function rangeIn(unit: string | undefined, { range, event }: FusedFact): FusedFact['range'] {
  if (range === null || event.fact.unit === unit) return range;
  const [min, max] = range.map((bound) => inUnit(bound, event.fact.unit, unit));
  return Number.isFinite(min) && Number.isFinite(max) ? [min, max] : null;
}

function widen(a: FusedFact['range'], b: FusedFact['range']): FusedFact['range'] {
  return a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b);
}

/** @param withRange Whether the fact's range means anything to a subscriber. */
export function summaryFact({ event, count, range }: FusedFact, withRange: boolean): SummaryFact {
  const { subject, property, value, unit, publisher, quality } = event.fact;
  const fact: { -readonly [K in keyof SummaryFact]: SummaryFact[K] } = { subject, property, value };
  if (unit !== undefined) fact.unit = unit;
  if (isDated(event)) fact.time = iso(event.at);
  if (publisher !== '') fact.publisher = publisher;
  if (quality !== undefined) fact.quality = quality;
  if (withRange && range && count > 1) Object.assign(fact, { min: range[0], max: range[1], count });
  return fact;
}
