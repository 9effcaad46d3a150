/**
 * Sparkplug data may carry only aliases, which the sender's last birth certificate explains. Weir
 * never asks for a rebirth, so a node that was born before Weir listened must be restarted.
 */

import type { Message } from '../../../model/message.js';
import { MINUTE, SECOND } from '../../../time.js';

/** The reason of a message that can be read once its birth is known. */
export const NO_BIRTH = 'no-birth';

/** A sender at one moment. */
export interface BirthKey {
  /** `group/node` or `group/node/device`. */
  readonly sender: string;
  /** In milliseconds since 1970: by the sender's clock if it is set, or else the receive time. */
  readonly time: number;
}

/** An NBIRTH or DBIRTH message, as it was sent. */
export interface Birth extends BirthKey {
  readonly receivedAt: number;
  readonly payload: Uint8Array;
}

export interface WithBirths extends Message {
  /** The births to choose from. Without them, a decoder uses those that it has read. */
  readonly births?: readonly Birth[];
}

/** When a message was sent, by its sender's clock, and when the broker received it. */
type Timing = Pick<Birth, 'time' | 'receivedAt'>;

/** Data that is received this soon after a birth, and is dated before it, was sent before it. */
export const LATE_DATA = SECOND;
/** A birth that is received this soon after data, and is dated before it, was sent before it. */
const LATE_BIRTH = MINUTE;

/**
 * Of one sender's births, the one that was in force when it sent some data. A sender's clock can be
 * wrong and can step, so that is the last one to arrive before the data. The clock decides only
 * between messages that arrived so close together that one may have overtaken the other.
 */
export function birthAt(births: readonly Birth[], data: Timing): Birth | undefined {
  const inOrder = births.toSorted((a, b) => a.receivedAt - b.receivedAt);
  const before = inOrder.filter(({ receivedAt }) => receivedAt <= data.receivedAt);
  const isDatedBefore = ({ time }: Birth): boolean => time <= data.time;

  // A birth that arrived just before the data may have overtaken it, so an earlier one may apply.
  const settled = before.findLastIndex(
    ({ receivedAt }) => receivedAt < data.receivedAt - LATE_DATA,
  );
  let found = before.slice(Math.max(0, settled)).findLast(isDatedBefore) ?? before.at(-1);
  for (const later of inOrder.slice(before.length).filter(isDatedBefore)) {
    const isClose = later.receivedAt <= data.receivedAt + LATE_BIRTH;
    if (!found || (isClose && (later.time > found.time || !isDatedBefore(found)))) found = later;
  }
  return found;
}

/** A node's birth ends those of its devices, apart from one that it caused and that overtook it. */
export function isEndedBy(node: Birth, device: Birth): boolean {
  const [arrivedEarlier, datedLater] = [
    node.receivedAt - device.receivedAt,
    device.time - node.time,
  ];
  const hasOvertaken = arrivedEarlier <= LATE_BIRTH && datedLater >= 0 && datedLater <= LATE_BIRTH;
  return arrivedEarlier > 0 && !hasOvertaken;
}
