/** The units that the overview records, and its statistics in today's units. */
import type { Config } from '../../config/config.js';
import { everyVariable, type Overview } from '../tally/overview.js';
import { relocated } from '../tally/running-stats.js';
import type { TallyData, VariableStats } from '../tally/tally.js';
import { UnitConverter } from './converter.js';

/** A spread is scaled by a conversion's factor, and not shifted. Converting so large a value gives the factor alone. */
const FAR = 1e100;

/** Statistics in a unit that cannot be converted stay in it, and so out of the tally's outcome. */
export function convertedTally(converter: UnitConverter, tally: TallyData): TallyData {
  const converted = ([variable, { unit, ...stats }]: VariableStats): VariableStats => {
    const configured = converter.configuredUnit(variable);
    if (converter.isCurrent(variable, unit)) return [variable, { ...stats, unit: configured }];
    const [mean, far] = [stats.mean, FAR].map((value) => converter.number(variable, unit, value));
    if (mean === undefined || far === undefined) {
      return [variable, { ...stats, unit: converter.meant(variable, unit) }];
    }
    return [variable, { ...relocated(stats, mean, far / FAR), unit: configured }];
  };
  return {
    ...tally,
    partitions: tally.partitions.map(([name, count, stats]) => [name, count, stats.map(converted)]),
  };
}

/** The name of each variable's values that are in a unit which cannot be converted. */
export function namesApart(converter: UnitConverter, { partitions }: TallyData): string[] {
  const names = partitions
    .flatMap(([, , variables]) => variables)
    .filter(([variable, { unit }]) => !converter.canConvert(variable, unit))
    .map(([variable, { unit }]) => converter.nameApart(variable, unit));
  return [...new Set(names)];
}

/** Knows the variables and the units that the overview has recorded. */
export function converterOf(config: Config, overview: Overview | undefined): UnitConverter {
  return new UnitConverter(everyVariable(config, overview?.variables ?? []), overview?.units ?? []);
}
