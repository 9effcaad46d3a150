/** All that is remembered of one device. */
import { newHistory, type DeviceHistory } from '../model/history.js';
import type { LastValues } from '../model/last-values.js';
import { newHealth, type DeviceHealth } from './health/index.js';
import type { Progress } from './taught/follower.js';
import type { DeviceCounts } from '../model/device-counts.js';

export interface Device extends DeviceCounts {
  /** What the checks compare its next reading with. */
  history: DeviceHistory;
  health: DeviceHealth;
  values: LastValues;
  /** The latest time of any of its readings. A reading that is no later may be a resend. */
  newest: number | null;
  /** Null for a device in service. Its next reading puts a retired one back. */
  retiredAt: number | null;
  /** When an operator erased it. What was received until then is dropped. */
  erasedAt: number | null;
  /** Absent until a taught model has judged any of its readings. */
  taught?: Progress;
}

export function newDevice(name: string): Device {
  return {
    history: newHistory(),
    health: { ...newHealth(), device: name },
    values: [],
    newest: null,
    retiredAt: null,
    erasedAt: null,
    accepted: 0,
    rejected: 0,
    invalid: 0,
    withheld: 0,
    flagged: 0,
    run: 0,
    lastReason: null,
    lastSeen: 0,
  };
}
