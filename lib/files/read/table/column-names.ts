import { LIMITS } from '../../../limits.js';
import { fold } from '../../../payloads/values/text.js';
import { isKnownUnit } from '../../../payloads/values/units.js';
import type { Notify } from '../notes.js';

/** Short enough to take a suffix such as `_2`, which tells columns of the same name apart. */
const NAME_LENGTH = LIMITS.nameLength - 5;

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

/** Takes `Temperature (°C)` apart. In `CO(GT)` the brackets are part of the name. */
export function splitName(name: string): { base: string; unit?: string } {
  const match = /^(.*\S)(?: \(|\((?=[^a-z])| ?\[)([^()[\]]+)[)\]]$/i.exec(name);
  return match && isKnownUnit(match[2]) ? { base: match[1], unit: match[2] } : { base: name };
}

/** What is left of a name without its unit, letter case and spacing: `windspeed` of `Wind_Speed (m/s)`. */
export function looseName(name: string): string {
  return fold(splitName(name).base).replace(/[\s_-]/g, '');
}
