import * as z from 'zod';
import { LIMITS } from '../limits.js';
import { FORMAT_NAMES } from './payload-formats.js';
import { isTimeZone } from '../time-zone.js';
import { isTagName, levelNames } from '../topic-filter.js';
import { topicFilter, topicsOf, type Partition } from './partitions.js';

const text = z.string().min(1);

const path = z.union([text, z.literal(false)], { error: 'must be a path, or false' }).optional();

const bundledDecoder = z.strictObject({
  source: text.max(LIMITS.decoderLength).describe('The script itself, as bundling makes it.'),
});

export const payloadSchema = z.strictObject({
  format: z
    .enum(FORMAT_NAMES)
    .optional()
    .describe(
      'What the devices send. auto reads sparkplug only on spBv1.0/ topics, and never cbor. Default: auto.',
    ),
  records: text
    .optional()
    .describe(
      'The path of a list of readings. * is an object whose keys are the devices. Default: a list under a usual name.',
    ),
  variable: text
    .optional()
    .describe(
      "Where a message with one value has its variable's name. Default: by its topic, else a usual key.",
    ),
  value: text
    .optional()
    .describe('Where such a message has the value. Default: `value`, `val` or `state`.'),
  device: path.describe(
    'Where a payload names its device, or a template such as {model}-{id}. false: always the topic. Default: `device`, else the topic.',
  ),
  gateways: z
    .array(text)
    .optional()
    .describe(
      'Patterns, such as gw-*, for the devices whose payloads may name other devices than their topic does. Default: none.',
    ),
  time: path.describe(
    'Where a payload has its time. false: always the time received. Default: `time` or `timestamp`.',
  ),
  id: path.describe("Where a payload has the reading's own id. false: nowhere. Default: `id`."),
  timeZone: z
    .string()
    .refine(isTimeZone, 'must be a time zone such as Europe/Berlin')
    .optional()
    .describe('The zone of times that name none. Default: UTC.'),
  dateOrder: z
    .enum(['dmy', 'mdy'])
    .optional()
    .describe('Whether the day or the month comes first in a date such as 03/04/2024.'),
  tags: z
    .union([z.array(text), z.record(text, text)], {
      error: 'must be a list of paths, or paths by name',
    })
    .optional()
    .describe('Fields to store with a reading, unjudged: paths, or paths by name.'),
  ignoreTopics: z
    .array(topicFilter)
    .optional()
    .describe('Filters for topics that carry no readings.'),
  decoder: z
    .union([text, bundledDecoder], {
      error: "must be a file's path",
    })
    .optional()
    .describe(
      'A JavaScript file with decodeUplink({ bytes, fPort }), for bytes that no format reads. The path starts at the configuration file, or for props at the working directory. Files of readings are read without it.',
    ),
});

export type PayloadSettings = z.output<typeof payloadSchema>;

/** The tags that are taken from payloads. One that is given only as a path is called by it. */
export function payloadTags({ tags = [] }: PayloadSettings): [name: string, path: string][] {
  return Array.isArray(tags) ? tags.map((path) => [path, path]) : Object.entries(tags);
}

/** The names of the tags that a device type takes from topics and payloads. */
export function tagNames(type: {
  readonly partitions: readonly Partition[];
  readonly payload: PayloadSettings;
}): string[] {
  const inTopics = type.partitions.flatMap(topicsOf).flatMap(levelNames).filter(isTagName);
  return [...new Set([...inTopics, ...payloadTags(type.payload).map(([name]) => name)])];
}
