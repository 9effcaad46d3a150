import { groupBy } from '../../../../collections.js';
import { LIMITS } from '../../../../limits.js';
import { fold } from '../../../../text.js';
import { isKnownUnit } from '../../../../model/units/convert.js';
import type { Notify } from '../notes.js';
import type { Column } from './table.js';

/** Short enough to take a suffix such as `_2`, which tells columns of the same name apart. */
const NAME_LENGTH = LIMITS.nameLength - 5;
/** `salinity [psu]`. Square brackets hold a unit, unless it is an index. */
const BRACKETED = /^(?<name>.*\S) ?\[(?<unit>(?!\d+\])[^[\]]+)\]$/;

/** Gives each column a name of its own that a configuration can hold. */
export function uniqueNamer(notify: Notify): (name: string) => string {
  const taken = new Set(['__proto__']);
  return (written) => {
    const base = written.normalize().replace(/\s+/g, ' ').slice(0, NAME_LENGTH) || 'unnamed';
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`;
    if (name !== base) notify(`The name "${base}" is taken, so that column is called "${name}".`);
    taken.add(name);
    return name;
  };
}

/**
 * Makes columns of a header's names, and of the units under them.
 * @param pattern Takes a `name` and a `unit` out of what is written.
 */
export function columnsNamed(
  header: readonly string[],
  notify: Notify,
  units: readonly string[] = [],
  pattern = BRACKETED,
): Column[] {
  const parts = header.map((text, index) => {
    const written = text.trim();
    const { name = written, unit = splitName(written).unit } = pattern.exec(written)?.groups ?? {};
    return { written, name: name.trim(), unit: unitOf(units[index]) ?? unitOf(unit) };
  });
  const namesakes = groupBy(parts, ({ name }) => name);
  const unique = uniqueNamer(notify);
  return parts.map(({ written, name, unit }, index) => {
    const needsUnit = name && unit && namesakes.get(name)?.some((other) => other.unit !== unit);
    const full = needsUnit ? `${name} (${unit})` : name || `column${index + 1}`;
    return { name: unique(full), written, unit };
  });
}

/** A header's unit without its brackets. The CF conventions' `degree_C` and `m s-1` become `°C` and `m/s`. */
function unitOf(text = ''): string | undefined {
  const unit = text
    .replace(/^[[(](.*)[\])]$|^(-+|1|units?)$/i, '$1')
    .replace(
      /^(?:degrees?_|\*)([CF])(elsius|ahrenheit)?$/i,
      (_, scale: string) => `°${scale.toUpperCase()}`,
    )
    .replace(/[ .]([a-z]+)-(?:1|(\d))\b/gi, '/$1$2');
  return unit.trim() || undefined;
}

/** Takes `Temperature (°C)` apart. In `CO(GT)` the brackets are part of the name. */
export function splitName(name: string): { base: string; unit?: string } {
  const match = /^(.*\S)(?: \(|\((?=[^a-z])| ?[[（])([^()[\]]+)[)\]）]$/i.exec(name);
  return match && isKnownUnit(match[2]) ? { base: match[1], unit: match[2] } : { base: name };
}

/** What is left of a name without its unit, letter case and spacing: `windspeed` of `Wind_Speed (m/s)`. */
export function looseName(name: string): string {
  return fold(splitName(name).base).replace(/[\s_-]/g, '');
}
