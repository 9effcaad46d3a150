/** In InfluxDB's model a series is its whole set of tags, so each set is a device of its own. */
import { groupBy } from '../../../collections.js';
import { shortHash } from '../../../hash.js';
import { LIMITS } from '../../../limits.js';

export type Tag = readonly [name: string, value: string];

export interface Series {
  /** The tag that names a device, such as `host=pi`, if there is one. */
  readonly owner?: Tag;
  /** The other tags, in the order of their names. */
  readonly tags: readonly Tag[];
  /** The point's measurement, and the names of its fields that are variables. */
  readonly measurement?: { readonly name: string; readonly variables: readonly string[] };
}

/** Characters kept of a name that is too long, before the hash that keeps it apart from others. */
const KEPT_LENGTH = 200;

/** Such as `pi/location=hall`. With no other tags it is just the owner's name. */
export function seriesName(owner: string | null, tags: readonly Tag[]): string | null {
  if (tags.length === 0) return owner;
  const name = [...(owner === null ? [] : [owner]), ...tags.map((tag) => tag.join('='))].join('/');
  if (name.length <= LIMITS.nameLength) return name;
  return `${name.slice(0, KEPT_LENGTH).replace(/\p{Cs}$/u, '')}~${shortHash(name)}`;
}

/**
 * Measurements with the same tags are one device, unless they report the same variable. Those that do
 * are different sensors, and get a tag that tells them apart.
 */
export function measurementsApart(all: readonly Series[]): Map<Series, Series> {
  const sensors = all.flatMap((series) => {
    const { owner, tags, measurement: { name = '', variables = [] } = {} } = series;
    return variables.map((variable) => ({
      series,
      name,
      key: JSON.stringify([owner, tags, variable]),
    }));
  });
  const clashing = [...groupBy(sensors, ({ key }) => key).values()].filter((alike) =>
    alike.some(({ name }) => name !== alike[0].name),
  );
  return new Map(
    clashing
      .flat()
      .map(({ series, name }) => [
        series,
        { ...series, tags: [...series.tags, ['measurement', name]] },
      ]),
  );
}

/** The names of the tags that have several values among these series. */
export function varyingTags(series: readonly Series[]): Set<string> {
  const all = series.flatMap(({ owner, tags }) => (owner ? [owner, ...tags] : tags));
  const varying = [...groupBy(all, ([name]) => name)].filter(([, [first, ...others]]) =>
    others.some(([, value]) => value !== first[1]),
  );
  return new Set(varying.map(([name]) => name));
}
