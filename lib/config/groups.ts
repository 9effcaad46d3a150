import { globMatcher } from './glob.js';
import type { HealthSettings } from './sections.js';
import type { Variable } from './variables.js';

/** Devices of one type that share limits. */
export interface Group {
  readonly name: string;
  /** Globs, of which a device's name must match one. Absent: any device, or none. */
  readonly devices?: readonly string[];
  /** For each of these tags, globs of which the reading's value must match one. */
  readonly tags: Readonly<Record<string, readonly string[]>>;
  /** All of the type's variables in their order, with the group's limits in place of the type's. */
  readonly variables: readonly Variable[];
  readonly health?: HealthSettings;
}

interface Member {
  readonly device: string | null;
  readonly tags?: Readonly<Record<string, string>>;
}

type Finder = (reading: Member) => Group | undefined;

const finders = new WeakMap<readonly Group[], Finder>();

/** The first group that a reading's device and tags match. */
export function groupOf(
  { groups }: { readonly groups?: readonly Group[] },
  reading: Member,
): Group | undefined {
  if (!groups?.length) return undefined;
  let find = finders.get(groups);
  if (!find) finders.set(groups, (find = finderOf(groups)));
  return find(reading);
}

function finderOf(groups: readonly Group[]): Finder {
  const tests = groups.map(membershipTest);
  return (reading) => groups.find((_, i) => tests[i](reading));
}

function membershipTest(group: Group): (reading: Member) => boolean {
  const isNamed = group.devices && globMatcher(group.devices);
  const wanted = Object.entries(group.tags).map(([name, globs]) => ({
    name,
    matches: globMatcher(globs),
  }));
  return ({ device, tags = {} }) =>
    (!isNamed || (device !== null && isNamed(device))) &&
    wanted.every(({ name, matches }) => Object.hasOwn(tags, name) && matches(tags[name]));
}
