/**
 * The configuration as users write it. A field's description is its help, in the JSON schema and in the
 * construct's props. Where a field has no default value, it ends with "Default:" and what happens then.
 */
import * as z from 'zod';
import {
  feedSchema,
  healthSchema,
  deploymentSchema,
  retentionSchema,
  lakeSchema,
} from './sections.js';
import { gateSchema } from './gate.js';
import { groupsSchema } from './group-settings.js';
import { partitionsSchema } from './partitions.js';
import { payloadSchema } from './payload.js';
import { rulesSchema } from './rules.js';
import { summariesSchema } from './summaries.js';
import { variablesSchema } from './variables.js';
import { webhookSchema } from './webhooks.js';

const deviceTypeSchema = z.strictObject({
  partitions: partitionsSchema,
  variables: variablesSchema,
  gate: gateSchema.optional().describe('What differs from the top-level `gate`.'),
  payload: payloadSchema.optional().describe('What differs from the top-level `payload`.'),
  rules: rulesSchema.optional().describe('Rules for this type alone, by name.'),
});

export const configSchema = z.strictObject({
  $schema: z
    .string()
    .optional()
    .describe('By which an editor completes the file. Weir ignores it.'),
  name: z
    .string()
    .regex(
      /^[A-Za-z][A-Za-z0-9_-]{0,23}$/,
      'must be a letter and up to 23 more letters, digits, hyphens or underscores',
    )
    .describe(
      'Names the stack, its topics and its queues: a letter, then up to 23 letters, digits, - or _.',
    ),
  partitions: partitionsSchema.optional(),
  variables: variablesSchema.optional(),
  gate: gateSchema.prefault({}).describe('How readings are judged.'),
  payload: payloadSchema
    .prefault({})
    .describe('What the devices send, and where a payload has its device, time and id.'),
  deviceTypes: z
    .record(z.string(), deviceTypeSchema)
    .optional()
    .describe(
      'Up to 32 kinds of device by name, each with its own variables, partitions and model. Renaming one starts a new one. Default: only `readings`.',
    ),
  groups: groupsSchema.describe(
    'Devices with limits of their own. A device is in the first group that matches.',
  ),
  rules: rulesSchema
    .optional()
    .describe(
      'Conditions that raise alarms or mark values, by name. Each is for every device type that has its variables.',
    ),
  webhooks: z
    .record(z.string(), webhookSchema)
    .optional()
    .describe('Where incidents are sent besides SNS and MQTT, by name.'),
  health: healthSchema.optional().describe('When a device is silent. Default: by its own rhythm.'),
  feed: feedSchema.optional().describe('Present: stored readings are republished on MQTT.'),
  summaries: summariesSchema
    .prefault({})
    .describe(
      'Subscriptions to summaries, their destinations and their vocabulary. Default: none.',
    ),
  lake: lakeSchema.prefault({}).describe('Where readings are stored: a Delta Lake table on S3.'),
  retention: retentionSchema.prefault({}).describe('How long readings are kept.'),
  deployment: deploymentSchema
    .prefault({})
    .describe('Batching, memory, alarms and the switches for LocalStack.'),
});

/** What `weir.config.json` holds. */
export type FleetInput = z.input<typeof configSchema>;

export type DeviceTypeInput = NonNullable<FleetInput['deviceTypes']>[string];

export type VariableInput = DeviceTypeInput['variables'][string];

/** A `FleetInput` that is sure to have the device type `readings`, with its partitions listed. */
export type ConfigInput = Omit<FleetInput, 'partitions' | 'variables'> & {
  partitions: Exclude<DeviceTypeInput['partitions'], number>;
  variables: DeviceTypeInput['variables'];
};
