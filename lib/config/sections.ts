/** The sections of a configuration that are a few plain settings each. */
import * as z from 'zod';
import { templateProblems } from './feed-topic.js';

/** A year. */
const MOST_MINUTES = 525_600;

export const healthSchema = z.strictObject({
  silentMinutes: z
    .union([z.number().positive().max(MOST_MINUTES), z.literal(false)], {
      error: `must be a number of minutes above 0 and up to ${MOST_MINUTES}, or false`,
    })
    .optional()
    .describe('A device is silent after this long, or never if false. Default: by its own rhythm.'),
});

export type HealthSettings = z.output<typeof healthSchema>;

export const feedSchema = z.strictObject({
  topic: z
    .string()
    .superRefine((template, context) => {
      for (const message of templateProblems(template))
        context.addIssue({ code: 'custom', message });
    })
    .optional()
    .describe(
      'A level may be {type}, {partition}, {device}, a tag in braces, or {variable} for a message for each value. Default: `weir/<name>/clean/{type}/{device}`.',
    ),
});

export const lakeSchema = z.strictObject({
  bucket: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "must be an S3 bucket's name, without s3://")
    .optional()
    .describe("A bucket of your own, in the stack's region. Default: the stack makes one."),
  key: z
    .string()
    .regex(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, "must be a KMS key's ARN")
    .optional()
    .describe("The ARN of the KMS key that encrypts the lake's bucket. Default: none."),
  flushMinutes: z
    .int()
    .min(1)
    .max(60)
    .default(5)
    .describe(
      'The most minutes that a reading or an edit waits for a seal, which shows it to Athena.',
    ),
  gather: z
    .boolean()
    .default(false)
    .describe(
      'true has the store gather readings for the first of flushMinutes, if it is 2 or more. That is cheaper, but exports, the feed, summaries and attached queues wait too.',
    ),
  athena: z
    .boolean()
    .default(true)
    .describe('false omits the Glue tables and the Athena workgroup.'),
});

const days = z.int().min(1).max(36_500);

export const retentionSchema = z.strictObject({
  readingsDays: days
    .optional()
    .describe('Days to keep a reading, from arrival. Default: for ever.'),
  quarantineDays: days.optional().describe('Days to keep a refused reading. Default: for ever.'),
});

export const deploymentSchema = z.strictObject({
  batchWindowSeconds: z
    .int()
    .min(0)
    .max(60)
    .default(10)
    .describe('How long a queue gathers messages for one invocation. Longer is cheaper.'),
  batchSize: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe(
      'The most messages in one invocation. Without a batch window, 10 at most. Default: 1,000 of an inbox, and otherwise 100.',
    ),
  shards: z
    .int()
    .min(1)
    .max(4096)
    .default(1)
    .describe(
      'The fewest shards of a device type. Each is judged by one invocation at a time, and splits as its devices grow in number.',
    ),
  maxConcurrency: z
    .int()
    .min(2)
    .max(1000)
    .optional()
    .describe('The most invocations that one queue may run at once. Default: no cap.'),
  memoryMb: z.int().min(256).max(10_240).default(512).describe("Each function's memory."),
  exchangeMinutes: z.int().min(1).max(60).default(1).describe('Minutes between exchanges.'),
  iotRules: z.boolean().default(true).describe('false omits everything that needs IoT Core.'),
  iotEndpoint: z
    .string()
    .regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/i, 'must be a host name, without https://')
    .optional()
    .describe("The account's IoT data endpoint. Default: the functions look it up."),
  alarms: z.boolean().default(true).describe('false omits the alarms and the dashboard.'),
  alarmEmail: z
    .email('must be an email address')
    .optional()
    .describe('An address to subscribe to the alarms.'),
  layer: z.boolean().default(true).describe('false puts a copy of the layer in each function.'),
});
