import * as z from 'zod';
import type { EditCount } from '../../model/edit-counts.js';
import type { Footer, LakeFile } from './file.js';
import type { Summary } from './summary.js';
import { checked } from '../../formats/encodings.js';
import { list, mark, number, numberOrNull, text, textOrNull } from '../../formats/fields.js';

const range = z.tuple([number, number]);

const extent = z.object({
  rows: number,
  times: range,
  received: range,
  devices: list(text).nullable(),
  quarantined: list(text).nullable(),
});

const summary = extent.extend({
  partition: text,
  editsThrough: number,
  expiresAt: numberOrNull,
  kinds: list(z.tuple([text, z.enum(['number', 'boolean', 'text']), textOrNull])),
  tags: list(text),
});

export const summaryV1 = checked<Summary>(summary);

export const fileV1 = checked<LakeFile>(
  summary.extend({
    path: text,
    bytes: number,
    isTimely: z.boolean(),
    meanings: z.record(text, text),
    ranges: z.record(text, range),
    spread: list(z.tuple([text, number, list(number)])).optional(),
  }),
);

export const footerV1 = checked<Footer>(
  z.object({
    variables: list(z.tuple([text, text, textOrNull])),
    groups: list(extent.extend({ names: z.tuple([text, text]) })),
  }),
);

const counted = z.union([
  z.object({ accepted: text }),
  z.object({ rejected: text }),
  z.object({ flagged: text }),
  z.object({ invalid: text }),
  z.object({ mark }),
]);

export const commitV1 = checked<{ editCounts: readonly EditCount[] }>(
  z.object({ editCounts: list(z.tuple([text, counted, number])) }),
);
