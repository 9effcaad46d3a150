import type { Reading, Value } from './reading.js';

/** What the gate remembers of one device. It is plain and small, being stored with every message. */
export interface DeviceHistory {
  /** The axes that `track` is on. On any others it starts again. */
  basis: number;
  /** Of its last reading. */
  time: number | null;
  /** Its usual time between readings in milliseconds, or 0 while that is unknown. */
  interval: number;
  /** A few whole numbers an axis, which pack tightly; see steps.ts. */
  track: number[];
  /** How many of its readings were scored, and their level lately and usually; see strain.ts. */
  levels: [number, number, number];
  /** For each variable with a flat-line limit: its name, its last value, and how often in a row. */
  runs: [string, Value, number][];
}

export function newHistory(): DeviceHistory {
  return { basis: 0, time: null, interval: 0, track: [], levels: [0, 0, 0], runs: [] };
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
