/** Sorts topics into families, each of which becomes a device type. No topic is in two. */
import { groupBy } from '../../collections.js';
import { filterOf, overlap } from '../../topic-filter.js';
import type { Channel } from './channels.js';
import { devicePathOf } from './metadata.js';
import { isLiteral, templateOf, variableLevel } from './templates.js';
import { isFraming, PLUMBING } from './words.js';

export interface Family {
  readonly channels: readonly Channel[];
  /** Where the payloads name their device, if that is no usual place. */
  readonly devicePath: string | undefined;
  readonly template: readonly string[];
  /** Levels whose values are listed one by one, because a wildcard would take another family's topics. */
  readonly listed: readonly number[];
}

/** The share of their fields that two topics have in common if their devices are of one type. */
const ALIKE = { underOneRoot: 0.5, otherwise: 0.8 };

export function familiesOf(channels: readonly Channel[]): Family[] {
  const forms = groupBy(channels, formOf).values();
  const families = [...forms].flatMap((form) => merged(clusters(form).map(familyOf)));
  return separated(families.sort((a, b) => b.channels.length - a.channels.length));
}

/** A family's templates, as a configuration has them. */
export function templatesOf({ channels, template, listed }: Family): string[] {
  const fill = ({ levels }: Channel): string =>
    template.map((level, i) => (listed.includes(i) ? levels[i] : level)).join('/');
  return listed.length === 0 ? [template.join('/')] : [...new Set(channels.map(fill))];
}

/** A topic's depth and the layout of its messages. Different forms cannot share a template. */
function formOf({ levels, kind, payload }: Channel): string {
  return JSON.stringify([
    payload.format === 'sparkplug' ? levels[1] : levels.length,
    kind,
    payload,
  ]);
}

function familyOf(channels: readonly Channel[]): Family {
  const devicePath = devicePathOf(channels);
  return { channels, devicePath, template: templateOf(channels, devicePath), listed: [] };
}

/**
 * Joins topics that carry the same things, and have their first level or all the others in common.
 * So devices that only their names tell apart share a type.
 */
function clusters(channels: readonly Channel[]): Channel[][] {
  const found: { members: Channel[]; places: Set<string>; traits: Set<string> }[] = [];
  for (const channel of channels) {
    const traits = traitsOf(channel);
    const [root, rest] = [`${channel.levels[0]}/`, `/${channel.levels.slice(1).join('/')}`];
    let cluster = found.find((other) => {
      const shared = traits.filter((trait) => other.traits.has(trait)).length;
      const share =
        shared / Math.max(1, traits.length, channel.kind === 'value' ? 0 : other.traits.size);
      if (other.places.has(root)) return share >= ALIKE.underOneRoot;
      return other.places.has(rest) && (channel.kind === 'value' || share >= ALIKE.otherwise);
    });
    if (!cluster) found.push((cluster = { members: [], places: new Set(), traits: new Set() }));
    cluster.members.push(channel);
    cluster.places.add(root).add(rest);
    for (const trait of traits) cluster.traits.add(trait);
  }
  return found.map(({ members }) => members);
}

/** A topic's fields. For bare values: their variable, and whose they are. */
function traitsOf(channel: Channel): string[] {
  const { kind, levels, samples, payload } = channel;
  if (payload.format === 'sparkplug' || payload.format === 'home-assistant')
    return [payload.format];
  if (kind === 'value') {
    const variable = variableLevel(channel);
    const owner = levels.filter((level, i) => i !== variable && !isFraming(level));
    return [levels[variable], `${owner.join('/')}/`];
  }
  const paths = new Set(samples.flatMap(({ fields }) => [...fields.keys()]));
  return [...paths].filter((path) => !PLUMBING.test(path));
}

/** Merges families of one form where one's template takes in topics of the other. */
function merged(families: readonly Family[]): Family[] {
  const takesIn = (family: Family, { channels }: Family): boolean => {
    const filter = filterOf(family.template.join('/'));
    return channels.some(({ topic }) => overlap(filter, topic));
  };
  let settled: Family[] = [];
  for (let family of families) {
    for (;;) {
      const kin = settled.filter((other) => takesIn(family, other) || takesIn(other, family));
      if (kin.length === 0) break;
      settled = settled.filter((other) => !kin.includes(other));
      family = familyOf([...kin, family].flatMap(({ channels }) => channels));
    }
    settled.push(family);
  }
  return settled;
}

/** Narrows templates that overlap. A family that cannot be told from a larger one is left out. */
function separated(families: readonly Family[]): Family[] {
  let settled: Family[] = [];
  for (const family of families) {
    let newcomer: Family | undefined = family;
    const narrowed = settled.map((other) => {
      const pair = newcomer && apart(other, newcomer);
      newcomer = pair?.[1];
      return pair?.[0] ?? other;
    });
    if (newcomer) settled = [...narrowed, newcomer];
  }
  return settled;
}

/** Both families with the fewest templates that do not overlap. */
function apart(first: Family, second: Family): [Family, Family] | undefined {
  const filtersOf = (family: Family): string[] => templatesOf(family).map(filterOf);
  const isApart = (pair: [Family, Family]): boolean => {
    const [these, those] = pair.map(filtersOf);
    return !these.some((one) => those.some((other) => overlap(one, other)));
  };
  if (isApart([first, second])) return [first, second];
  const size = (pair: Family[]): number => pair.flatMap(templatesOf).length;
  return narrowings(first)
    .flatMap((one) => narrowings(second).map((other): [Family, Family] => [one, other]))
    .sort((a, b) => size(a) - size(b))
    .find(isApart);
}

/** A family as it is, and with each one of its wildcards replaced by the values that were heard. */
function narrowings(family: Family): Family[] {
  const { template, listed, channels } = family;
  // A listed level can still name the device, through `deviceLevel`, but not a part of its name.
  const isJoined = template.filter((level) => level === '{device}').length > 1;
  const levels = [...template.keys()].filter(
    (i) =>
      filterOf(template[i]) === '+' &&
      template[i] !== '{variable}' &&
      !(isJoined && template[i] === '{device}') &&
      channels.every((channel) => isLiteral(channel.levels[i])),
  );
  return [family, ...levels.map((i) => ({ ...family, listed: [...listed, i] }))];
}
