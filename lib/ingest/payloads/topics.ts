import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import { topicsOf } from '../../config/partitions.js';
import { shortHash } from '../../hash.js';
import { NO_DEVICE, topics } from '../../names.js';
import { encodeText } from './json/json.js';
import { filterOf, isTagName, levelNames, overlap } from '../../topic-filter.js';
import { readText } from './values/text.js';

/** The most bytes in one level, so that the whole topic stays within IoT Core's 256. */
const LEVEL_BYTES = 96;

/** A name as one level of a topic. Different names give different levels. */
export function topicLevel(text: string): string {
  // A level must not be empty, and a bare hyphen stands for no device.
  if (text === '') return '%';
  if (text === NO_DEVICE) return '%2D';
  const level = text.replace(/[%/+#\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu, (character) =>
    [...encodeText(character)]
      .map((byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`)
      .join(''),
  );
  if (encodeText(level).length <= LEVEL_BYTES) return level;
  return `${[...level].slice(0, 20).join('')}~${shortHash(text)}`;
}

/** What a topic says about the message on it. */
export interface Origin {
  readonly device: string | null;
  /** A template's `{device}` gave it, and not a guess at which wildcard is meant. */
  readonly isDeviceNamed?: boolean;
  /** Where `device` is such a guess: each level that a wildcard matched, since any may be meant. */
  readonly candidates?: readonly string[];
  /** The topic is one of Weir's own, so `device` is in the form of `topicLevel`. */
  readonly isOwn?: boolean;
  readonly variable?: string;
  readonly tags: readonly (readonly [name: string, value: string])[];
}

/** Reads Weir's own topics, and those of each partition's templates. */
export function originReader({
  weir,
  partitions,
}: Pick<Config, 'weir' | 'partitions'>): (partition: string, topic: string) => Origin {
  const templates = new Map(
    partitions.map((partition) => [
      partition.name,
      // Without a topic, an empty template still applies the partition's `deviceLevel`.
      (partition.topic === undefined ? [''] : topicsOf(partition)).map(
        (template) => new Template(template, partition.deviceLevel),
      ),
    ]),
  );
  return (partition, topic) => {
    const levels = topic.split('/');
    if (levels.length === 5 && topic === topics.readings(weir.name, levels[3], levels[4])) {
      return { device: deviceIn(levels[4]), isOwn: true, tags: [] };
    }
    // A message that was put straight into an inbox may be on any topic.
    const own = templates.get(partition) ?? [];
    const template = own.find(({ filter }) => overlap(filter, topic)) ?? own.at(0);
    return template?.read(levels) ?? { device: null, tags: [] };
  };
}

class Template {
  readonly filter: string;
  private readonly levels: readonly string[];
  /** The levels, from 0, that each name stands for. Several are joined by slashes. */
  private readonly named: ReadonlyMap<string | undefined, readonly number[]>;

  constructor(
    template: string,
    private readonly deviceLevel?: number,
  ) {
    const names = levelNames(template);
    this.filter = filterOf(template);
    this.levels = template.split('/');
    this.named = groupBy(names.keys(), (index) => names[index]);
  }

  read(levels: readonly string[]): Origin {
    const values = new Map<string, string>();
    for (const [name, indices] of this.named) {
      if (name !== undefined) values.set(name, indices.map((index) => levels[index]).join('/'));
    }
    return {
      device: deviceIn(values.get('device') ?? this.unnamedDevice(levels)),
      isDeviceNamed: values.has('device'),
      candidates: values.has('device') ? undefined : this.candidates(levels),
      variable: values.get('variable'),
      tags: [...values].filter(([name]) => isTagName(name)),
    };
  }

  private candidates(levels: readonly string[]): string[] | undefined {
    if (this.deviceLevel !== undefined) return undefined;
    return levels.filter((_, i) => ['+', '#'].includes(this.levels.at(i) ?? '#'));
  }

  private unnamedDevice(levels: readonly string[]): string | undefined {
    if (this.deviceLevel !== undefined) return levels[this.deviceLevel - 1];
    // Zigbee2MQTT's names may have slashes in them, so `#` stands for all the levels that it matches.
    if (this.levels.at(-1) === '#') return levels.slice(this.levels.length - 1).join('/');
    return levels[this.levels.lastIndexOf('+')];
  }
}

function deviceIn(text: string | undefined): string | null {
  const device = text === NO_DEVICE ? null : readText('device', text);
  return typeof device === 'string' ? device : null;
}
