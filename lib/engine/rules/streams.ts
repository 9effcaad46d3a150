import type { Recalled } from '../../model/history.js';
import type { Alarm } from './alarm.js';

/** Readings in time order. A device that was offline can send a second stream, its backlog, between its live readings. */
export interface Stream {
  /** The latest time of its readings, and when the first with that time was received. */
  time: number;
  receivedAt: number;
  /** The time that alarms go by, which moves on while a clock is stopped. */
  now: number;
  /** How many alarms have started at that time. */
  started: number;
  readonly recalled: Recalled[];
  readonly alarms: Alarm[];
}

export interface Watch {
  live: Stream;
  /** `inARow` counts the backlog's readings in a row, and is negative while live ones come. */
  backlog: (Stream & { inARow: number }) | null;
}
