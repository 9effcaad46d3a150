/**
 * Values outlive the configuration that they were read under, so each record of them names their
 * units. They are converted when they are read.
 */
import type { Variable } from '../../config/variables.js';
import { holdsNumbers } from '../../config/kinds.js';

/** By variable. It leaves out one that had no unit. */
export type Units = Readonly<Record<string, string>>;

export interface WithUnits {
  /** Absent if no variable had one, and in what was stored before units were recorded. */
  readonly units?: Units;
}

export function unitOf(variable: Variable): string | undefined {
  return holdsNumbers(variable) ? variable.unit : undefined;
}

export function unitIn({ units }: WithUnits, variable: string): string | undefined {
  return units && Object.hasOwn(units, variable) ? units[variable] : undefined;
}

export function unitsFrom(
  pairs: readonly (readonly [variable: string, unit: string | null | undefined])[],
): Units | undefined {
  const known = pairs.filter((pair): pair is [string, string] => typeof pair[1] === 'string');
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

export function unitsOf(variables: readonly Variable[]): Units | undefined {
  return unitsFrom(variables.map((variable) => [variable.name, unitOf(variable)]));
}

/** A record's units, with those of one variable replaced. */
export function withUnit(
  { units = {} }: WithUnits,
  variable: string,
  unit: string | undefined,
): Units {
  const others = Object.entries(units).filter(([name]) => name !== variable);
  return unitsFrom([...others, [variable, unit]]) ?? {};
}

/** A variable was in a unit from the time when an exchange first saw it so. */
export interface UnitChange {
  readonly variable: string;
  readonly unit: string;
  readonly since: number;
}

/** Each unit that a stack's variables have had, oldest first. */
export type UnitHistory = readonly UnitChange[];

export function withChanges(
  history: UnitHistory,
  variables: readonly Variable[],
  since: number,
): UnitHistory {
  const latest = new Map(history.map(({ variable, unit }) => [variable, unit]));
  const changes = Object.entries(unitsOf(variables) ?? {})
    .filter(([variable, unit]) => latest.get(variable) !== unit)
    .map(([variable, unit]) => ({ variable, unit, since }));
  return [...history, ...changes];
}
