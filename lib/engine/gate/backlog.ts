/**
 * A device that was offline may send its backlog in between its live readings. Each of the two
 * streams is then judged against a history of its own, so that neither overwrites the other's. A
 * reading from a wrong clock is kept out of the live history in the same way.
 */
import { paceOf, type DeviceHistory } from '../../model/history.js';
import { BACKLOG } from '../parameters/checks.js';

/** The backlog's history is kept for this many live readings for each late one, up to `takeOver`. */
const KEPT_PER_LATE_READING = 3;

export function isLate(history: DeviceHistory, time: number | null): boolean {
  if (time === null || history.time === null || time >= history.time) return false;
  return history.time - time > BACKLOG.intervals * paceOf(history);
}

/** The history that a late reading is judged against. It is a copy until `recordArrival` keeps it. */
export function backlogOf(history: DeviceHistory): DeviceHistory {
  return history.backlog?.history ?? (JSON.parse(JSON.stringify(history)) as DeviceHistory);
}

/** @param used The history that the reading has been recorded in: the device's own, or its backlog's. */
export function recordArrival(history: DeviceHistory, used: DeviceHistory): void {
  const { takeOver } = BACKLOG;
  const { backlog } = history;
  if (used === history) {
    if (!backlog) return;
    backlog.inARow = 0;
    if (--backlog.keptFor <= 0) history.backlog = null;
    return;
  }
  const inARow = (backlog?.inARow ?? 0) + 1;
  const keptFor = Math.min((backlog?.keptFor ?? 0) + KEPT_PER_LATE_READING, takeOver);
  // Nothing but late readings for this long means that the device's clock was wrong, or was set back.
  if (inARow >= takeOver) Object.assign(history, used, { backlog: null });
  else history.backlog = { history: used, inARow, keptFor };
}
