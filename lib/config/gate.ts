import * as z from 'zod';

export const gateSchema = z.strictObject({
  profile: z
    .enum(['adaptive', 'frozen', 'paper'])
    .default('adaptive')
    .describe('adaptive follows drift; frozen stops learning after the warm-up.'),
  rejectRate: z
    .number()
    .gt(0)
    .max(0.25)
    .default(0.01)
    .describe('The share of good readings that you accept to see rejected.'),
  warmup: z
    .int()
    .min(10)
    .max(100_000)
    .default(1000)
    .describe('Readings to hold before the first partitions are fitted.'),
  observeOnly: z
    .boolean()
    .default(false)
    .describe('Store every readable reading, and flag those that would have been rejected.'),
  adoption: z
    .enum(['automatic', 'manual'])
    .default('automatic')
    .describe('manual holds a new regime until `weir adopt` approves it.'),
  seed: z.int().default(1).describe('Seeds every random choice.'),
});

export type GateSettings = z.output<typeof gateSchema>;
