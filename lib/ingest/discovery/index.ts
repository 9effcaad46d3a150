/** Proposes a configuration for the messages that were heard on a broker. */
import { groupBy } from '../../collections.js';
import { topicFilter } from '../../config/partitions.js';
import { ConfigError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { SPARKPLUG_NAMESPACE } from '../../config/payload-formats.js';
import type { Message } from '../../model/message.js';
import { overlap } from '../../topic-filter.js';
import { announcementsIn } from './announcements.js';
import { channelsIn, isSparkplug, type Channel } from './channels.js';
import { proposeType, type ProposedType, type TypeContext } from './device-type.js';
import { familiesOf, type Family } from './families.js';
import { housekeepingIn } from './housekeeping.js';
import { ignoreFilters, type Ignored } from './ignore-filters.js';
import { isFraming, wordsIn } from './words.js';

export interface Proposal {
  readonly types: readonly ProposedType[];
  readonly ignored: readonly Ignored[];
  /** How many messages would be read whole, and how many are housekeeping. */
  readonly counts: { readonly read: number; readonly housekeeping: number };
  /** The others, by topic, with the first one's problem. The busiest topic is first. */
  readonly unread: readonly { topic: string; messages: number; problem: string }[];
}

/** @param partitions What follows a type's name in those of its partitions. */
export function propose(messages: readonly Message[], partitions: readonly string[]): Proposal {
  const channels = channelsIn(messages);
  const announcements = channels.flatMap(announcementsIn);
  const housekeeping = housekeepingIn(channels, announcements);
  const others = channels.filter((channel) => !housekeeping.has(channel));
  const isUsable = (channel: Channel): boolean =>
    channel.kind !== 'events' && !whyUnusable(channel);
  const families = familiesOf(others.filter(isUsable));
  const ignored = ignoreFilters(housekeeping, others, new Set(families.flatMap(deviceLevelsIn)));

  // A topic of events gets no filter, since a device that has only joined will send readings on it.
  const isIgnored = ({ topic, kind }: Channel): boolean =>
    kind === 'events' ||
    topic.startsWith(`${SPARKPLUG_NAMESPACE}STATE/`) ||
    ignored.some(({ filter }) => overlap(filter, topic));
  const kept = new Map(
    channels.filter((each) => !isIgnored(each)).map((each) => [each.topic, each]),
  );
  const heard = messages.filter(({ topic }) => kept.has(topic));
  const types: ProposedType[] = [];
  const reasons = new Map<Channel, string>();
  for (const family of families) {
    const type = tryType(family, types, { heard, announcements, partitions });
    if (typeof type !== 'string') types.push(type);
    else for (const channel of family.channels) reasons.set(channel, type);
  }

  const problems = new Map(types.flatMap((type) => [...type.problems]));
  const ignoredByFormat = new Set(types.flatMap((type) => type.ignored));
  const data = heard.filter((message) => !ignoredByFormat.has(message));
  // A message has no entry if no type hears its topic.
  const failed = data.filter((message) => problems.get(message) !== null);
  const unread = [...groupBy(failed, ({ topic }) => topic)].map(([topic, [first, ...more]]) => {
    const channel = kept.get(topic) as Channel;
    const problem =
      problems.get(first) ??
      whyUnusable(channel) ??
      reasons.get(channel) ??
      "no filter tells it from another type's topics";
    return { topic, messages: 1 + more.length, problem };
  });
  return {
    types,
    ignored,
    counts: { read: data.length - failed.length, housekeeping: messages.length - data.length },
    unread: unread.sort((a, b) => b.messages - a.messages),
  };
}

function whyUnusable(channel: Channel): string | undefined {
  const { kind, levels } = channel;
  if (!topicFilter.safeParse(levels.map(() => '+').join('/')).success) {
    return 'IoT Core takes no topic with so many levels';
  }
  if (isSparkplug(channel) || kind !== 'unknown') return undefined;
  return 'no format reads it, so it needs a payload.decoder';
}

/** A family's type, or why it gets none. */
function tryType(
  family: Family,
  earlier: readonly ProposedType[],
  context: TypeContext,
): ProposedType | string {
  if (earlier.length === LIMITS.deviceTypes)
    return `only the ${LIMITS.deviceTypes} types with the most topics are proposed`;
  try {
    const type = proposeType(nameOf(family, earlier), family, context);
    if (!type) return whyEmpty(family);
    const partitions = [...earlier, type].flatMap(({ input }) => input.partitions);
    return partitions.length <= LIMITS.partitions ? type : 'it would need too many partitions';
  } catch (error) {
    if (error instanceof ConfigError) return error.message.replace(/\s+/g, ' ');
    throw error;
  }
}

function whyEmpty({ channels: [channel] }: Family): string {
  if (isSparkplug(channel)) return 'no birth was heard, so restart the edge node while listening';
  return channel.samples.some(({ frame }) => frame)
    ? 'its values are bytes, so it needs a payload.decoder'
    : 'it holds nothing to judge';
}

function deviceLevelsIn({ channels, template }: Family): string[] {
  return channels.flatMap(({ levels }) => levels.filter((_, i) => template[i] === '{device}'));
}

/** The last word of the template that says something. It must also do as the name of a table. */
function nameOf({ template, channels }: Family, earlier: readonly ProposedType[]): string {
  const { format = 'devices' } = channels[0].payload;
  const words = template.filter((level) => /^[a-z]/i.test(level) && !isFraming(level));
  const word = (format === 'lorawan' ? undefined : words.at(-1)) ?? format;
  const stem = wordsIn(word).join('_').slice(0, 16).replace(/_$/, '');
  let name = stem;
  for (let n = 2; earlier.some((type) => type.name === name); n++) name = `${stem}_${n}`;
  return name;
}
