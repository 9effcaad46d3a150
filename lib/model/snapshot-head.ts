import * as z from 'zod';
import * as is from './fields.js';

/** The small record that says which model and overview are current. Every batch reads it. */
export const snapshotHeadSchema = z.object({
  /** 0 before anything has been written. */
  revision: is.number,
  /** Names the model that gates judge by. Absent during the warm-up. */
  model: is.text.optional(),
  /** Names the overview that operators see. */
  overview: is.text.optional(),
  /** When an exchange last ran. */
  exchangedAt: is.number.optional(),
  /** During the warm-up, how many readings are held. */
  held: is.number.optional(),
  /** The first model was made of what was received by the one time and read by the other. That is not learned again. */
  fittedAt: is.number.optional(),
  fittedTime: is.number.optional(),
  /** The usual time between exchanges, and the last time that they stopped and began again. */
  usualGap: is.number.optional(),
  pausedAt: is.number.optional(),
  resumedAt: is.number.optional(),
  /** Until then an operator has switched the gates to observe-only. */
  observeUntil: is.number.optional(),
});
export type SnapshotHead = is.Of<typeof snapshotHeadSchema>;
