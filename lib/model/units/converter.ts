import type { Variable } from '../../config/variables.js';
import { unitOf, type UnitHistory } from './recorded.js';
import { finite } from '../../maths/numbers.js';
import { convert } from './convert.js';

/**
 * Brings stored numbers into the units that their variables have today. Where a record or the
 * configuration names no unit, it means the first that the variable is known to have had.
 */
export class UnitConverter {
  private readonly configured: ReadonlyMap<string, string | undefined>;
  private readonly first: ReadonlyMap<string, string>;

  /** @param variables Today's, and the removed ones as they last were. */
  constructor(
    readonly variables: readonly Variable[],
    private readonly history: UnitHistory,
  ) {
    this.configured = new Map(variables.map((variable) => [variable.name, unitOf(variable)]));
    this.first = new Map(history.toReversed().map(({ variable, unit }) => [variable, unit]));
  }

  configuredUnit(variable: string): string | undefined {
    return this.configured.get(variable);
  }

  /** The unit that is meant where `named` is the one on record. */
  meant(variable: string, named: string | undefined): string | undefined {
    return named ?? this.first.get(variable) ?? this.configured.get(variable);
  }

  /** Whether numbers that were recorded in a unit need no converting. */
  isCurrent(variable: string, recorded: string | undefined): boolean {
    const today = this.today(variable);
    return today === undefined || this.meant(variable, recorded) === today;
  }

  /** Whether the variable may have been in another unit at that time, or after it. */
  hasChangedSince(variable: string, time: number): boolean {
    const changes = this.history.filter((change) => change.variable === variable);
    return changes.some(
      ({ unit }, i) =>
        !this.isCurrent(variable, unit) && (changes[i + 1]?.since ?? Infinity) > time,
    );
  }

  /** Undefined if the recorded unit cannot be converted to today's. */
  number(variable: string, recorded: string | undefined, value: number): number | undefined {
    const [from, to] = [this.meant(variable, recorded), this.today(variable)];
    const converted = from === undefined || to === undefined ? value : convert(value, from, to);
    // Adding zero turns -0 into 0.
    return converted === undefined ? undefined : finite(converted) + 0;
  }

  canConvert(variable: string, recorded: string | undefined): boolean {
    return this.number(variable, recorded, 1) !== undefined;
  }

  /** The name for a variable's numbers in a unit that cannot be converted, such as `level (cm)`. */
  nameApart(variable: string, recorded: string | undefined): string {
    const name = `${variable} (${this.meant(variable, recorded)})`;
    return this.configured.has(name) ? this.nameApart(name, 'earlier') : name;
  }

  private today(variable: string): string | undefined {
    return this.meant(variable, this.configured.get(variable));
  }
}
