import type { Variable } from '../../config/variables.js';
import type { Mark } from '../mark.js';
import type { Value } from '../reading.js';
import { unitIn, unitOf, type UnitHistory, type WithUnits } from './recorded.js';
import { finite } from '../../maths/numbers.js';
import { convert } from './convert.js';

/** Any record of values by variable: a reading of the overview's sample. */
interface Measured extends WithUnits {
  readonly values?: Readonly<Record<string, Value>>;
  readonly marks?: readonly Mark[];
}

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

  /**
   * The record as users get it. Its numbers are in today's units, so it names none. One that cannot
   * be converted moves, with its mark, to its `nameApart`.
   */
  presented<T extends Measured>({ units, ...record }: T): Omit<T, 'units'> {
    const { values = {}, marks } = record as Measured;
    const unitOfValue = (name: string): string | undefined => unitIn({ units }, name);
    const isStale = (name: string): boolean =>
      typeof values[name] === 'number' && !this.isCurrent(name, unitOfValue(name));
    if (!Object.keys(values).some(isStale)) return record;

    const moved = new Map<string, string>();
    const cells = Object.entries(values).flatMap(([name, value]): [string, Value][] => {
      const now = typeof value === 'number' ? this.number(name, unitOfValue(name), value) : value;
      if (now !== undefined) return [[name, now]];
      const apart = this.nameApart(name, unitOfValue(name));
      moved.set(name, apart);
      return [
        [name, null],
        [apart, value],
      ];
    });
    return {
      ...record,
      values: Object.fromEntries(cells),
      ...(marks && {
        marks: marks.map((mark) => ({
          ...mark,
          variable: moved.get(mark.variable) ?? mark.variable,
        })),
      }),
    };
  }

  private today(variable: string): string | undefined {
    return this.meant(variable, this.configured.get(variable));
  }
}
