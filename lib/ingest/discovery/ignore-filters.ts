import { groupBy } from '../../collections.js';
import { topicFilter } from '../../config/partitions.js';
import { overlap } from '../../topic-filter.js';
import type { Channel } from './channels.js';
import type { Purpose } from './housekeeping.js';
import { isLiteral } from './templates.js';

/** One entry of `payload.ignoreTopics`, and what its topics are for. */
export interface Ignored {
  readonly filter: string;
  readonly purpose: Purpose;
}

/**
 * The widest filters that cover the housekeeping and none of the readings, so that they also hold
 * for devices that were not heard.
 * @param devices The levels that name a device in some topic of readings.
 */
export function ignoreFilters(
  housekeeping: ReadonlyMap<Channel, Purpose>,
  readings: readonly Channel[],
  devices: ReadonlySet<string>,
): Ignored[] {
  const endOf = ({ levels }: Channel): string => `${levels.length} ${levels.at(-1)}`;
  const alike = groupBy(housekeeping.keys(), endOf);
  const ignored: Ignored[] = [];
  const isSafe = (filter: string): boolean =>
    topicFilter.safeParse(filter).success && !readings.some(({ topic }) => overlap(filter, topic));

  for (const [channel, purpose] of housekeeping) {
    if (ignored.some(({ filter }) => overlap(filter, channel.topic))) continue;
    const levels = channel.levels.map((level) => (isLiteral(level) ? level : '+'));
    const last = levels.length - 1;
    const isDevice = (level: string, i: number): boolean => i < last && devices.has(level);
    const folder = levels.findIndex((level, i) => i < last && /^(bridge|cmnd|\$SYS)$/.test(level));
    // The first level tells fleets apart, unless it is the device, as in ESPHome's topics.
    const isRootDevice = alike.get(endOf(channel))?.some((other) => isDevice(other.levels[0], 0));
    const candidates = [
      ...(folder >= 0 && purpose !== 'availability' ? [[...levels.slice(0, folder + 1), '#']] : []),
      ...(purpose === 'text'
        ? []
        : [levels.map((level, i) => (i === last || (i === 0 && !isRootDevice) ? level : '+'))]),
      levels.map((level, i) => (isDevice(level, i) ? '+' : level)),
      levels,
    ];
    const filter = candidates.map((each) => each.join('/')).find(isSafe);
    if (filter) ignored.push({ filter, purpose });
  }
  return ignored;
}
