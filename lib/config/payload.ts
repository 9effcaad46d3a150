import * as z from 'zod';

const path = z.string().min(1).optional();

export const payloadSchema = z.strictObject({
  device: path.describe('Where a payload names its device. Default: `device`, else the topic.'),
  time: path.describe('Where a payload has its time. Default: `time` or `timestamp`.'),
  id: path.describe("Where a payload has the reading's own id. Default: `id`."),
});

export type PayloadSettings = z.output<typeof payloadSchema>;
