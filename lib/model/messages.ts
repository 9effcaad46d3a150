/** What Weir's functions send each other about readings. What comes from outside is an `Envelope`. */
import * as z from 'zod';
import * as is from './fields.js';
import { readingFields, rowSchema } from './row.js';
import type { OutgoingReading } from './stored-reading.js';

/** A device's run of refused readings, the end of one, or a change in its incidents. */
export const healthSchema = z.object({
  /** Names the reading that this follows from, the same on every redelivery. */
  source: is.text,
  device: is.text,
  time: is.number,
  receivedAt: is.number,
  /** 0 when an accepted reading has ended the run. */
  refusedInARow: is.number,
  reason: is.textOrNull,
  /** How many of its incidents are open, leaving out alarms. Absent for none. */
  incidents: is.number.optional(),
  /** Its open alarms in words, if they have changed. */
  alarms: is.text.optional(),
});

const outgoing: z.ZodType<OutgoingReading> = readingFields.extend({
  flag: is.textOrNull,
  marks: is.list(is.mark).optional(),
  corrected: is.list(is.text).optional(),
  amends: is.text.optional(),
  revision: is.number.optional(),
});

/** What a partition's store queue brings: rows from a gate, and changed values from the seal. */
export const storeMessageSchema = z.object({
  kind: z.literal('store'),
  /** Absent for the type `readings`. */
  deviceType: is.text.optional(),
  partition: is.text,
  rows: is.list(rowSchema),
  changes: is.list(outgoing),
  health: is.list(healthSchema),
  /** An earlier release sent it, without the withheld values. `weir migrate` makes its rows. */
  isUnmigrated: is.boolean.optional(),
});

/** What the store sends to the facts queue: only what some subscription wants. */
export const factsMessageSchema = z.object({
  kind: z.literal('device-facts'),
  deviceType: is.text.optional(),
  readings: is.list(outgoing),
  health: is.list(healthSchema),
});

export type Health = is.Of<typeof healthSchema>;
export type StoreMessage = is.Of<typeof storeMessageSchema>;
export type DeviceFactsMessage = is.Of<typeof factsMessageSchema>;
