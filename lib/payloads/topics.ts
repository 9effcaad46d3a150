import type { Partition } from '../config/partitions.js';
import { shortHash } from '../hash.js';
import { NO_DEVICE, topics } from '../names.js';
import { encodeText } from './json/json.js';

/** The most bytes in one level, so that the whole topic stays within IoT Core's 256. */
const LEVEL_BYTES = 96;

/** A name as one level of a topic. Different names give different levels. */
export function topicLevel(text: string): string {
  if (text === NO_DEVICE || text === '') return text ? '%2D' : '%';
  const level = text.replace(/[%/+#\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu, (character) =>
    [...encodeText(character)]
      .map((byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`)
      .join(''),
  );
  if (encodeText(level).length <= LEVEL_BYTES) return level;
  return `${[...level].slice(0, 20).join('')}~${shortHash(text)}`;
}

/** The device that a topic names, on Weir's own topics or on the partition's. */
export function deviceInTopic(
  name: string,
  partition: Partition | undefined,
  topic: string,
): string | null {
  const levels = topic.split('/');
  const isOwn = levels.length === 5 && topic === topics.readings(name, levels[3], levels[4]);
  const device = isOwn ? levels[4] : partition && fleetDevice(partition, levels);
  return !device || device === NO_DEVICE ? null : device;
}

function fleetDevice({ topic, deviceLevel }: Partition, levels: string[]): string | undefined {
  if (deviceLevel !== undefined) return levels[deviceLevel - 1];
  const filter = topic?.split('/') ?? [];
  // Zigbee2MQTT's names may have slashes in them, so `#` stands for all the levels that it matches.
  if (filter.at(-1) === '#') return levels.slice(filter.length - 1).join('/');
  return levels[filter.lastIndexOf('+')];
}
