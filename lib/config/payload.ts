import * as z from 'zod';
import { isTimeZone } from '../payloads/time-zone.js';

const path = z
  .union([z.string().min(1), z.literal(false)], { error: 'must be a path, or false' })
  .optional();

export const payloadSchema = z.strictObject({
  device: path.describe(
    'Where a payload names its device. Default: `device`, else the topic. false: always the topic.',
  ),
  time: path.describe(
    'Where a payload has its time. Default: `time` or `timestamp`. false: always the time received.',
  ),
  id: path.describe("Where a payload has the reading's own id. Default: `id`. false: nowhere."),
  timeZone: z
    .string()
    .refine(isTimeZone, 'must be a time zone such as Europe/Berlin')
    .optional()
    .describe('The zone of times that name none. Default: UTC.'),
  dateOrder: z
    .enum(['dmy', 'mdy'])
    .optional()
    .describe('Whether the day or the month comes first in a date such as 03/04/2024.'),
});

export type PayloadSettings = z.output<typeof payloadSchema>;
