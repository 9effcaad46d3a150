import * as z from 'zod';
import type { Changes, Head, Manifest } from '../../lake/lake.js';
import { checked } from '../encodings.js';
import { list, number, text, textOrNull, value } from '../fields.js';
import type { Codec } from '../format.js';

const range = z.tuple([number, number]);

const file = z.object({
  path: text,
  rows: number,
  bytes: number,
  times: range,
  keys: z.tuple([text, text]),
  scores: range.nullable(),
  devices: list(text).nullable(),
  variables: list(
    z.object({
      variable: text,
      type: z.enum(['number', 'boolean', 'text']),
      column: text,
      qualityColumn: text,
      unit: text.optional(),
      range: range.nullable(),
    }),
  ),
});

const mark = z.object({
  variable: text,
  quality: z.enum(['suspect', 'bad']),
  reason: text,
  withheld: z.boolean(),
});

const release = z.object({
  key: text,
  device: textOrNull,
  time: number,
  variable: text,
  value,
  marks: list(mark),
});

export const manifestV1: Codec<Manifest, object> = checked<Manifest>(
  z.object({ files: list(file), early: list(release) }),
);

export const changesV1: Codec<Changes, object> = checked<Changes>(
  z.object({ files: list(text), manifests: list(text), removed: list(text) }),
);

export const lakeHeadV1: Codec<Head, object> = checked<Head>(z.object({ transaction: textOrNull }));
