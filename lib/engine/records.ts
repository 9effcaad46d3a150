/** What a stack keeps of a device for its operators: its counts and its last values. */
import type { Variable } from '../config/variables.js';
import { CLOCK_SKEW, withReading } from '../model/last-values.js';
import { countFlagged, countWithheld } from '../model/mark.js';
import { isReading, type Reading, type Unreadable } from '../model/reading.js';
import type { RecordedVerdict } from '../model/recorded.js';
import type { Device } from './device.js';

export interface Received {
  readonly input: Reading | Unreadable;
  readonly time: number;
  readonly receivedAt: number;
}

export function recordVerdict(
  device: Device,
  variables: readonly Variable[],
  { input, time, receivedAt }: Received,
  recorded: RecordedVerdict,
): void {
  const { verdict, reason, marks } = recorded;
  device[verdict]++;
  device.withheld += countWithheld(marks);
  device.flagged += countFlagged(recorded);
  device.run = isRefused(input, recorded) ? device.run + 1 : 0;
  const lostFor = verdict === 'accepted' ? marks?.find(({ withheld }) => withheld)?.reason : reason;
  device.lastReason = lostFor ?? device.lastReason;
  device.lastSeen = Math.max(device.lastSeen, receivedAt);
  device.newest = Math.max(device.newest ?? -Infinity, Math.min(time, receivedAt + CLOCK_SKEW));
  if (isReading(input))
    device.values = withReading(
      device.values,
      variables,
      { values: input.values, time, receivedAt },
      recorded,
    );
}

/** Whether a reading may be a resend: it is no newer than its device's newest, or is dated in the future. */
export function mayBeCopy(
  { newest }: Device,
  { time, receivedAt }: Omit<Received, 'input'>,
): boolean {
  return time <= (newest ?? -Infinity) || time > receivedAt + CLOCK_SKEW;
}

/** Whether nothing of it reaches the clean data. */
function isRefused(input: Reading | Unreadable, { verdict, marks }: RecordedVerdict): boolean {
  if (!isReading(input) || verdict !== 'accepted') return true;
  const withheld = marks?.filter((mark) => mark.withheld && mark.reason !== 'unreadable');
  return withheld?.length === input.values.filter((value) => value !== null).length;
}
