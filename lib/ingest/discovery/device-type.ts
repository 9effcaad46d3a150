import { chunks, range } from '../../collections.js';
import { parseConfig, type Config, type ConfigInput } from '../../config/config.js';
import { globMatcher } from '../../config/glob.js';
import type { DeviceTypeInput } from '../../config/schema.js';
import { isReading, type Reading } from '../../model/reading.js';
import { proposeVariableTypes } from '../files/read/columns/variable-types.js';
import { LIMITS } from '../../limits.js';
import { firstUnreadable } from '../payloads/assemble.js';
import { readingsDecoder, type DecodedReading } from '../payloads/index.js';
import type { Message } from '../../model/message.js';
import { OTHER_DEVICE } from '../payloads/senders.js';
import { filterOf, overlap } from '../../topic-filter.js';
import { originReader, type Origin } from '../payloads/topics.js';
import type { Announcement } from './announcements.js';
import { birthsIn, type Channel } from './channels.js';
import { templatesOf, type Family } from './families.js';
import { timePathOf } from './metadata.js';
import { ownerOf } from './templates.js';
import { contentsOf } from './variables.js';

/** One entry of `deviceTypes`, with its partitions listed. */
type TypeInput = DeviceTypeInput & Pick<ConfigInput, 'partitions'>;

export interface ProposedType {
  readonly name: string;
  readonly input: TypeInput;
  readonly templates: readonly string[];
  readonly leftOut: readonly string[];
  readonly devices: number;
  /** For each message on the type's topics: why it would not be read whole, or null if it would. */
  readonly problems: ReadonlyMap<Message, string | null>;
  /** Messages that the format itself knows for housekeeping. */
  readonly ignored: readonly Message[];
}

export interface TypeContext {
  readonly heard: readonly Message[];
  readonly announcements: readonly Announcement[];
  /** What follows the type's name in those of its partitions. */
  readonly partitions: readonly string[];
}

/** Proposes a type, and tries it on what was heard. Undefined if the family has nothing to judge. */
export function proposeType(
  name: string,
  family: Family,
  context: TypeContext,
): ProposedType | undefined {
  const { channels, devicePath: device } = family;
  const time = timePathOf(channels);
  const layout = { ...channels[0].payload, ...(device && { device }), ...(time && { time }) };
  const { variables, tags, leftOut } = contentsOf(family, layout, context.announcements);
  if (Object.keys(variables).length === 0) return undefined;
  const templates = templatesOf(family);
  const payload = { ...layout, ...(tags.length > 0 && { tags }) };
  const partitions = partitionsOf(name, family, context.partitions);
  let input: TypeInput = {
    partitions,
    variables,
    ...(Object.keys(payload).length > 0 && { payload }),
  };
  let trial = tryOut(input, templates, context.heard);
  const gateways = gatewaysIn(trial, channels);
  if (gateways.length > 0) {
    input = { ...input, payload: { ...payload, gateways } };
    trial = tryOut(input, templates, context.heard);
  }

  const readings: Reading[] = [];
  const problems = new Map<Message, string | null>();
  const ignored: Message[] = [];
  for (const { message, results } of trial.decoded) {
    const details = results.map((result) =>
      isReading(result) ? firstUnreadable(result)?.detail : result.detail,
    );
    if (results.length === 0) ignored.push(message);
    else problems.set(message, details.find(Boolean) ?? null);
    for (const result of results) {
      if (isReading(result)) readings.push({ ...result, time: result.time ?? message.receivedAt });
    }
  }

  for (const [variable, type] of proposeVariableTypes(trial.config.variables, readings)) {
    variables[variable] = { ...variables[variable], type };
  }
  const devices = new Set(readings.map((reading) => reading.device)).size;
  return { name, input, templates, leftOut, devices, problems, ignored };
}

interface Trial {
  readonly config: Config;
  /** Each message on the type's topics, and what a gate would make of it. */
  readonly decoded: readonly { message: Message; origin: Origin; results: DecodedReading[] }[];
}

function tryOut(input: TypeInput, templates: readonly string[], heard: readonly Message[]): Trial {
  const config = parseConfig({ name: 'trial', ...input });
  const [decode, readOrigin] = [readingsDecoder(config), originReader(config)];
  const birthsOf = birthsIn(heard);
  const filters = templates.map(filterOf);
  const decoded = heard.flatMap((message) => {
    const index = filters.findIndex((filter) => overlap(filter, message.topic));
    if (index < 0) return [];
    const partition = config.partitions[Math.floor(index / LIMITS.topicsPerPartition)].name;
    const results = decode({ ...message, partition, births: birthsOf(message) });
    return { message, origin: readOrigin(partition, message.topic), results };
  });
  return { config, decoded };
}

/** A sender is a gateway if it named another device, or if its topic's name would merge several. */
function gatewaysIn({ decoded }: Trial, channels: readonly Channel[]): string[] {
  const shared = new Set(channels.filter(hasSeveralDevices).map(({ topic }) => topic));
  const gateways = new Set<string>();
  const senders = new Set<string>();
  for (const { message, origin, results } of decoded) {
    const refused = results.find((result) => !isReading(result) && result.reason === OTHER_DEVICE);
    const sender = refused?.device ?? origin.device;
    if (sender === null) continue;
    senders.add(sender);
    if (refused || (origin.isDeviceNamed && shared.has(message.topic))) gateways.add(sender);
  }
  const others = [...senders].filter((sender) => !gateways.has(sender));
  return gatewayPatterns([...gateways], others);
}

/** More gateways than this are a fleet that will grow, and get a pattern in place of a list. */
const LISTED_GATEWAYS = 8;

/** @param others The senders that spoke only for themselves. No pattern takes in any of them. */
function gatewayPatterns(gateways: readonly string[], others: readonly string[]): string[] {
  // A pattern cannot escape a star, and `?` is the least that matches one.
  const names = gateways.map((name) => name.replaceAll('*', '?')).sort();
  if (names.length <= LISTED_GATEWAYS) return names;
  const [first, last] = [[...names[0]], [...names[names.length - 1]]];
  const shared = first.findIndex((character, i) => character !== last[i]);
  const stem = first.slice(0, shared < 0 ? undefined : shared).join('');
  const pattern = `${stem.replace(/\d+$/, '')}*`;
  return others.some(globMatcher([pattern])) ? names : [pattern];
}

function hasSeveralDevices({ samples }: Channel): boolean {
  return new Set(samples.map((sample) => ownerOf(sample)).filter(Boolean)).size > 1;
}

/** Any inbox serves all of a type's partitions, so the first takes as many topics as it may. */
function partitionsOf(
  type: string,
  family: Family,
  names: readonly string[],
): ConfigInput['partitions'] {
  const shares = chunks(templatesOf(family), LIMITS.topicsPerPartition);
  const listedDevice = family.listed.find((i) => family.template[i] === '{device}');
  return range(Math.max(names.length, shares.length)).map((i) => {
    const name = `${type}-${names[i] ?? i + 1}`;
    const topics = shares.at(i);
    if (!topics) return name;
    return {
      name,
      topic: topics.length === 1 ? topics[0] : topics,
      ...(listedDevice !== undefined && { deviceLevel: listedDevice + 1 }),
    };
  });
}
