import type { Units } from '../model/units/recorded.js';
import type { StoredReading } from '../model/stored-reading.js';

/**
 * The field `v` of each kind of message that users receive. Their programs check it, so it changes
 * only with that message, and never because a stored record has.
 */
export const PUBLISHED_VERSIONS = {
  acceptedReadings: 1,
  feed: 1,
  incidents: 1,
  notification: 1,
  reply: 1,
} as const;

/** What a Lambda function or queue attached to a partition receives, at least once. */
export interface AcceptedReadings {
  readonly v: typeof PUBLISHED_VERSIONS.acceptedReadings;
  readonly kind: 'accepted';
  /** The device type of all these readings. */
  readonly type: string;
  readonly partition: string;
  /** The unit of each variable that has one. After a deployment, some messages still have the old. */
  readonly units?: Units;
  readonly readings: readonly StoredReading[];
}
