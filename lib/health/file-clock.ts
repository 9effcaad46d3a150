import { MINUTE } from '../time.js';

/** A file is not in time order once this many rows of one device are followed by another's from this much earlier. */
const RUN_ROWS = 3;
const STEP_BACK = 5 * MINUTE;

/**
 * Stands in for receive times, which a file does not have. A row is taken to have arrived at the
 * median of its own time and its two neighbours', so one wild time moves nothing.
 */
export class FileClock {
  /** When the last row arrived. */
  private last: number | null = null;
  private ownTime: number | null = null;
  private device: string | null = null;
  private run = 0;
  private inOrder = true;
  private longestStep = 0;

  /**
   * @param next The time of the row after it.
   * @param newest The latest time at which its device was heard.
   * @returns When the row arrived, or null while the file has shown no time.
   */
  arrival(time: number | null, next: number | null, newest: number | null): number | null {
    const before = this.ownTime;
    if (time === null) return this.last;
    this.ownTime = time;
    const middle =
      before === null || next === null
        ? Math.min(time, before ?? next ?? time)
        : Math.max(Math.min(before, next), Math.min(Math.max(before, next), time));
    // Several old rows together are a backlog or a stopped clock, and do not turn time back.
    const isOld = this.inOrder && newest !== null && time <= newest;
    return isOld ? Math.max(middle, this.last ?? middle) : middle;
  }

  /**
   * Moves on to a row's arrival.
   * @returns The time up to which every device has had its turn, and the longest stretch without a
   * row on the way there. Null within one device's rows in a file that is sorted by device.
   */
  advance(device: string, arrival: number): { now: number; gap: number } | null {
    const before = this.last ?? arrival;
    const isOther = device !== this.device;
    if (isOther && this.run >= RUN_ROWS && before - arrival > STEP_BACK) this.inOrder = false;
    this.run = isOther ? 1 : this.run + 1;
    this.device = device;
    this.last = arrival;
    const gap = Math.max(this.longestStep, arrival - before);
    const isEveryones = this.inOrder || (isOther && arrival >= before);
    this.longestStep = isEveryones ? 0 : gap;
    return isEveryones ? { now: arrival, gap } : null;
  }
}
