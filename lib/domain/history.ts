import { clamp } from '../maths/numbers.js';
import type { Reading, Value } from './reading.js';

/** How many of a device's readings were scored, and the recent and the usual average of their level. */
export type LevelAverages = [readings: number, recent: number, usual: number];

/** What the gate remembers of one device. It is plain and small, being stored with every message. */
export interface DeviceHistory {
  /** Identifies the axes that `track` is on. On any others the track starts again. */
  basis: number;
  /** The time of its last reading. */
  time: number | null;
  /** Its usual time between readings in milliseconds, or 0 while that is unknown. */
  interval: number;
  /** The step model's state: a few whole numbers for each axis. */
  track: number[];
  levels: LevelAverages;
  /** For each variable with a flat-line limit: its name, its last value, and how often in a row. */
  runs: [string, Value, number][];
}

export function newHistory(): DeviceHistory {
  return { basis: 0, time: null, interval: 0, track: [], levels: [0, 0, 0], runs: [] };
}

/** Records the time of a device's newest reading. One odd gap moves its usual interval only a little. */
export function recordTime(history: DeviceHistory, time: number | null): void {
  const elapsed = timeBetween(history.time, time);
  if (elapsed > 0) {
    const { interval } = history;
    const change = Math.sqrt(Math.sqrt(clamp(elapsed / interval, 0.5, 2)));
    history.interval = Math.ceil(interval > 0 ? interval * change : elapsed);
  }
  history.time = time;
}

/** 0 if either time is unknown. */
export function timeBetween(before: number | null, after: number | null): number {
  return before === null || after === null ? 0 : Math.abs(after - before);
}

/** The histories of a whole fleet, for a run in memory. */
export class Histories {
  private readonly byDevice = new Map<string, DeviceHistory>();

  /** Null for a reading without a device. */
  of({ device }: Pick<Reading, 'device'>): DeviceHistory | null {
    if (device === null) return null;
    let history = this.byDevice.get(device);
    if (!history) this.byDevice.set(device, (history = newHistory()));
    return history;
  }
}
