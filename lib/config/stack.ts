import * as z from 'zod';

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
    .default(2)
    .describe('How long a queue gathers messages for one invocation. Longer is cheaper.'),
  exchangeMinutes: z.int().min(1).max(60).default(1).describe('Minutes between exchanges.'),
  iotRules: z.boolean().default(true).describe('false omits everything that needs IoT Core.'),
  layer: z.boolean().default(true).describe('false puts a copy of the layer in each function.'),
});
