import * as z from 'zod';
import { range } from '../collections.js';
import { LIMITS } from '../limits.js';
import { filterOf } from '../topic-filter.js';

/** A partition's name is one level of an MQTT topic, and part of an IoT rule's SQL. */
const name = z
  .string()
  .regex(
    /^[\p{L}\p{N}]([\p{L}\p{N} _.-]{0,62}[\p{L}\p{N}])?$/u,
    'must be 1 to 64 letters and digits, with spaces, dots, hyphens or underscores between them',
  );

const LEVEL = String.raw`([^/+#'\\\p{Cc}]+|\+)`;

export const topicFilter = z
  .string()
  .refine(
    (template) => Buffer.byteLength(filterOf(template)) <= LIMITS.topicBytes,
    `must have at most ${LIMITS.topicBytes} bytes`,
  )
  .regex(
    new RegExp(`^(${LEVEL}?/){0,7}(${LEVEL}|#)$`, 'u'),
    'must be an MQTT topic filter of at most 8 levels, without quotes or backslashes',
  );

export const partitionSchema = z.union(
  [
    name,
    z.strictObject({
      name: name.describe(
        'Up to 64 letters and digits, with spaces, dots, hyphens or underscores between.',
      ),
      topic: z
        .union([topicFilter, z.array(topicFilter).min(1)], {
          error: 'must be a topic filter, or a list of them',
        })
        .optional()
        .describe(
          "The fleet's own topic filters, such as tele/+/SENSOR or esp/{device}/{variable}. Any other name in braces is a tag.",
        ),
      moreTopics: z.array(topicFilter).optional().describe('The same as listing these in `topic`.'),
      deviceLevel: z
        .int()
        .min(1)
        .max(8)
        .optional()
        .describe(
          'The level of that topic, from 1, that names the device. Default: the last wildcard.',
        ),
      available: z
        .boolean()
        .default(true)
        .describe('false leaves it out of routing. Its inbox still takes readings.'),
    }),
  ],
  { error: 'must be a name, or an object with a name' },
);

export const partitionsSchema = z
  .union(
    [z.array(partitionSchema).min(1).max(LIMITS.partitions), z.int().min(1).max(LIMITS.partitions)],
    { error: 'must be a list of partitions, or how many' },
  )
  .describe(
    'The partitions, or how many. Each holds readings that resemble each other, wherever they were sent. Put places in tags, not here.',
  );

/** Partitions that were only counted are named after their device type. */
export function listPartitions<T>(type: string, partitions: number | T[]): (T | string)[] {
  return Array.isArray(partitions) ? partitions : range(partitions).map((i) => `${type}-${i + 1}`);
}

export interface Partition {
  readonly name: string;
  /** The first of the fleet's own topics. `topicsOf` gives them all. */
  readonly topic?: string;
  readonly moreTopics?: readonly string[];
  readonly deviceLevel?: number;
  readonly available: boolean;
}

export function resolvePartition(partition: z.output<typeof partitionSchema>): Partition {
  if (typeof partition === 'string') return { name: partition, available: true };
  const { topic = [], moreTopics = [], ...rest } = partition;
  const [first, ...more] = [topic, moreTopics].flat();
  return { ...rest, ...(first && { topic: first }), ...(more.length > 0 && { moreTopics: more }) };
}

/** The fleet's own topics, as they were written: with any names in braces. */
export function topicsOf({
  topic,
  moreTopics = [],
}: Pick<Partition, 'topic' | 'moreTopics'>): string[] {
  return topic === undefined ? [] : [topic, ...moreTopics];
}
