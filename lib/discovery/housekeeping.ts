/** Tells the topics that carry no readings, and makes filters for them. */
import { groupBy } from '../collections.js';
import { topicFilter } from '../config/partitions.js';
import { kindOf, textOf } from '../files/read/table/cells.js';
import { overlap } from '../payloads/topic-filter.js';
import { announcementsIn, type Announcement } from './announcements.js';
import { isSparkplug, type Channel } from './channels.js';
import { isMost } from './layouts.js';
import { isLiteral } from './templates.js';
import { isQuantity, PLUMBING } from './words.js';

export type Purpose = 'availability' | 'commands' | 'discovery' | 'logs' | 'status' | 'text';

export interface Ignored {
  readonly filter: string;
  readonly purpose: Purpose;
}

const PRESENCE = /^(online|offline|(dis)?connected|alive|dead|lost)$/i;
/** A level in brackets or capitals near the start, perhaps after a colour code or a time. */
const LOG_LINE = /^.{0,40}?(\[[VDIWEC]{1,2}\]\[|\b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b\W+\w)/s;
const LOG_LEVEL = /^(trace|debug|info|notice|warn(ing)?|error|fatal)$/i;
const COMMAND = /^(set|get|cmd|cmnd|command|rpc|down)$/i;

/** Topics whose messages hold numbers, and can be told from readings only by where they are. */
const KNOWN: readonly [RegExp, Purpose][] = [
  [/^\$SYS\/|\/\$\w+$/, 'status'],
  [
    /\/bridge\/(state|info|devices|groups|log(ging)?|event|health|extensions|definitions|converters|config|re(quest|sponse))(\/|$)/,
    'status',
  ],
  [
    /(^|\/)tele\/(.+\/)?(STATE|INFO\d|HASS_STATE)$|(^|\/)stat\/(.+\/)?(RESULT|STATUS\d*|POWER\d*)$/,
    'status',
  ],
  [/^(tasmota\/discovery|esphome\/discover)\/|\/announce$/, 'discovery'],
  [/(^|\/)cmnd\//, 'commands'],
  [/\/(LWT|availability|online)$/, 'availability'],
  [/\/event\/(join|n?ack|txack|log|status)$|^v3\/.+\/(join|down\/\w+)$/, 'status'],
];

/** What each channel that carries no readings is for. */
export function housekeepingIn(
  channels: readonly Channel[],
  announcements: readonly Announcement[],
): Map<Channel, Purpose> {
  const commandTopics = new Set(announcements.map(({ commandTopic }) => commandTopic));
  const topics = new Set(channels.map(({ topic }) => topic));
  // A command may have one more level, as in `lamp/set/brightness`.
  const isCommand = ({ topic, levels }: Channel): boolean =>
    commandTopics.has(topic) ||
    COMMAND.test(levels[levels.length - 1]) ||
    (COMMAND.test(levels.at(-2) ?? '') && topics.has(levels.slice(0, -2).join('/')));

  const purposes = new Map<Channel, Purpose>();
  for (const channel of channels.filter((each) => !isSparkplug(each))) {
    const purpose =
      KNOWN.find(([pattern]) => pattern.test(channel.topic))?.[1] ??
      (isCommand(channel) ? 'commands' : purposeByContent(channel));
    if (purpose) purposes.set(channel, purpose);
  }
  return purposes;
}

const decoder = new TextDecoder();

function purposeByContent(channel: Channel): Purpose | undefined {
  const { messages, samples, payload, kind } = channel;
  if (announcementsIn(channel).length > 0) return 'discovery';
  const starts = messages.map((message) => decoder.decode(message.payload.subarray(0, 80)));
  if (starts.every((text) => text === '')) return 'status';
  if (
    isMost(starts, (text) => !/^(\{|\[\s*\{)/.test(text) && !payload.format && LOG_LINE.test(text))
  )
    return 'logs';
  // A dialect's message is a sensor's, even if its values are still bytes.
  if (kind === 'unknown' || (payload.format && payload.format !== 'cbor')) return undefined;

  const fields = samples.flatMap((sample) => [...sample.fields]);
  const has = (words: RegExp): boolean => fields.some(([, value]) => words.test(textOf(value)));
  const values = fields.filter(
    ([path, value]) =>
      !/^(time(stamp)?|ts|uptime|last_seen)$/i.test(path) &&
      !PLUMBING.test(path) &&
      kindOf(value) !== 'date',
  );
  if (values.some(([, value]) => ['number', 'boolean'].includes(kindOf(value)))) return undefined;
  if (has(PRESENCE)) return 'availability';
  if (kind === 'fields' && has(LOG_LEVEL)) return 'logs';
  // A sensor may have had no value for the whole time.
  if (channel.levels.some(isQuantity) || values.some(([path]) => isQuantity(path)))
    return undefined;
  const isState = ([, value]: [string, unknown]): boolean =>
    /^[\p{L}_-]{0,24}$/u.test(textOf(value));
  return values.length > 0 && isMost(values, isState) ? undefined : 'text';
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
