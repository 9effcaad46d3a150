/**
 * Rows outlive the configuration that they were read under. The schema says which variables readers
 * see today, each with one type and one unit, and brings any row into that shape.
 */
import { tagNames, type Config } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import { unitIn, unitOf } from '../../model/units/recorded.js';
import type { Value } from '../../model/values.js';
import { VARIABLE_TYPES } from '../../ingest/files/write/record.js';
import { finite } from '../../maths/numbers.js';
import type { Resolved } from '../../model/resolve.js';
import type { Values } from '../../model/row.js';
import { convert } from '../../model/units/convert.js';
import type { UnitConverter } from '../../model/units/converter.js';
import { typeOf, type Kind, type Summary, type ValueType } from './summary.js';
import type { Sampled } from '../../model/tally/overview.js';

/** Some formats let a sender invent tags, and each becomes a column. */
const MOST_TAGS = 256;

const PLAIN_TYPES = { number: 'numeric', boolean: 'binary', text: 'nominal' } as const;

export interface ShownVariable extends Pick<Variable, 'name' | 'type'> {
  readonly unit?: string;
  /** 0 if its values are not judged. */
  readonly weight?: 0;
  /** Its values are another variable's that cannot be converted, such as `level (cm)`. */
  readonly isApart?: true;
}

/** Under which name stored values of one type and unit are shown, and how they are converted, if they are. */
interface Place {
  readonly kind: Kind;
  readonly name: string;
  readonly convert?: (value: NonNullable<Value>) => Value;
}

/** The part of a resolved row that has values. */
type Measured = Pick<Resolved, 'raw' | 'values' | 'units' | 'marks' | 'corrected'>;

export class Schema {
  /** The configured ones, then those that have been removed, then those for values that cannot be converted. */
  readonly variables: ShownVariable[];
  /** By name. */
  readonly tags: readonly string[];
  /** The configured ones, then any removed one that still holds readings. */
  readonly partitions: readonly string[];
  private readonly places = new Map<string, Place[]>();

  /** @param stored Oldest first. */
  constructor(
    config: Config,
    private readonly converter: UnitConverter,
    stored: readonly Summary[] = [],
  ) {
    this.variables = converter.variables.map((variable) => ({
      ...{ name: variable.name, type: variable.type, unit: unitOf(variable) },
      ...(variable.weight === 0 && { weight: 0 }),
    }));
    for (const { kinds } of stored) for (const kind of kinds) this.placeOf(...kind);
    const tags = new Set([...tagNames(config), ...stored.flatMap((summary) => summary.tags)]);
    this.tags = [...tags].slice(0, MOST_TAGS).sort();
    const configured = config.partitions.map(({ name }) => name);
    this.partitions = [...new Set([...configured, ...stored.map((summary) => summary.partition)])];
  }

  /** The row in today's types and units. What cannot be converted moves, with its mark, to a variable of its own. */
  show<T extends Measured>(resolved: T): T {
    const { raw } = resolved;
    let moved: Map<string, Place> | undefined;
    for (const variable in raw) {
      const value = raw[variable];
      if (value === null) continue;
      const unit = (typeof value === 'number' && unitIn(resolved, variable)) || null;
      const place = this.placeOf(variable, typeOf(value), unit);
      if (place.convert) (moved ??= new Map()).set(variable, place);
    }
    return moved ? withMoved(resolved, moved) : resolved;
  }

  /** Likewise a reading of the overview's sample, which then names no units. */
  showSampled({ values, units, ...rest }: Sampled): Sampled {
    const shown = this.show({ values, raw: values, units, marks: [], corrected: [] });
    return { ...rest, values: shown.values };
  }

  private placeOf(variable: string, type: ValueType, unit: string | null): Place {
    const known = this.places.get(variable) ?? [];
    for (const place of known) if (place.kind[1] === type && place.kind[2] === unit) return place;
    const kind: Kind = [variable, type, unit];
    const place = { kind, ...this.findPlace(kind) };
    this.places.set(variable, [...known, place]);
    return place;
  }

  private findPlace([variable, type, stored]: Kind): Omit<Place, 'kind'> {
    const { converter } = this;
    const unit = stored ?? undefined;
    const today = this.ensure({ name: variable, type: PLAIN_TYPES[type], unit });
    const todaysType = VARIABLE_TYPES[today.type];
    const [from, to] = [unit, today.unit].map((named) => converter.meant(variable, named));
    if (todaysType === type) {
      if (type !== 'number' || !from || !to || from === to) return { name: variable };
      // Adding zero turns -0 into 0.
      const inUnit = (value: Value): number => finite(convert(Number(value), from, to) ?? 0) + 0;
      if (convert(1, from, to) !== undefined) return { name: variable, convert: inUnit };
    }
    if (todaysType === 'text') return { name: variable, convert: String };
    const name = converter.nameApart(variable, todaysType === type ? unit : type);
    const apartUnit = type === 'number' ? from : undefined;
    this.ensure({ name, type: PLAIN_TYPES[type], unit: apartUnit, isApart: true });
    return { name, convert: (value) => value };
  }

  private ensure(variable: ShownVariable): ShownVariable {
    const known = this.variables.find(({ name }) => name === variable.name);
    if (!known) this.variables.push(variable);
    return known ?? variable;
  }
}

function withMoved<T extends Measured>(resolved: T, moved: ReadonlyMap<string, Place>): T {
  const nameOf = (variable: string): string => moved.get(variable)?.name ?? variable;
  const convertAll = (values: Values): Values =>
    Object.fromEntries(
      Object.entries(values).flatMap(([variable, value]): [string, Value][] => {
        const convert = moved.get(variable)?.convert;
        if (!convert) return [[variable, value]];
        return [
          [variable, null],
          [nameOf(variable), value === null ? null : convert(value)],
        ];
      }),
    );
  return {
    ...resolved,
    values: convertAll(resolved.values),
    raw: convertAll(resolved.raw),
    marks: resolved.marks.map((mark) => ({ ...mark, variable: nameOf(mark.variable) })),
    corrected: resolved.corrected.map(nameOf),
  };
}
