import * as z from 'zod';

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
