import * as z from 'zod';
import type { Birth } from '../../ingest/payloads/formats/births.js';
import { deflatedJson } from '../encodings.js';
import { number, text } from '../fields.js';

const birth = z.object({
  sender: text,
  time: number,
  receivedAt: number,
  payload: text.transform((base64) => Buffer.from(base64, 'base64')),
});

export const birthV1 = deflatedJson<Birth>({
  read: (stored) => birth.parse(stored),
  write: (value) => ({ ...value, payload: Buffer.from(value.payload).toString('base64') }),
});
