import * as z from 'zod';

/** A partition's name is one level of an MQTT topic, and part of an IoT rule's SQL. */
const name = z
  .string()
  .regex(
    /^[\p{L}\p{N}]([\p{L}\p{N} _.-]{0,62}[\p{L}\p{N}])?$/u,
    'must be 1 to 64 letters and digits, with spaces, dots, hyphens or underscores between them',
  );

const LEVEL = String.raw`([^/+#'\\\p{Cc}]+|\+)`;

const topicFilter = z
  .string()
  .max(256)
  .regex(
    new RegExp(`^(${LEVEL}?/){0,7}(${LEVEL}|#)$`, 'u'),
    'must be an MQTT topic filter of at most 8 levels, without quotes or backslashes',
  );

export const partitionSchema = z.union(
  [
    name,
    z.strictObject({
      name,
      topic: topicFilter
        .optional()
        .describe("The fleet's own topic filter, such as tele/+/SENSOR."),
      deviceLevel: z
        .int()
        .min(1)
        .max(8)
        .optional()
        .describe(
          'The level of that topic, from 1, that names the device. Default: the last wildcard.',
        ),
      available: z.boolean().default(true).describe('false leaves the partition out of routing.'),
    }),
  ],
  { error: 'must be a name, or an object with a name' },
);

export interface Partition {
  readonly name: string;
  readonly topic?: string;
  readonly deviceLevel?: number;
  readonly available: boolean;
}

export function resolvePartition(partition: z.output<typeof partitionSchema>): Partition {
  return typeof partition === 'string' ? { name: partition, available: true } : partition;
}
