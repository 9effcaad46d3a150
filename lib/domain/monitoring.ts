import type { DeviceHealth } from '../health/index.js';
import type { LastValues } from './last-values.js';
import type { IncidentChange } from './notice.js';

/** The part of a device's ledger that says how it is doing. */
export interface Monitoring {
  readonly health: DeviceHealth;
  readonly values: LastValues;
  /**
   * Openings and closings that the exchange has yet to report, oldest first. Each is written with
   * the verdicts that caused it, so none is lost and none happens twice.
   */
  readonly unreported: readonly IncidentChange[];
  /** Whether it is on the roster. */
  readonly listed: boolean;
  /** Null while no visit is planned to look for its silence. */
  readonly watch: Watch | null;
  /** Null for a device in service. Its next reading puts a retired one back. */
  readonly retiredAt: number | null;
}

/**
 * A chain of visits, each planned by the one before for when the device would next be overdue. A
 * reading therefore writes no timer. A visit of an earlier watch plans no other.
 */
export interface Watch {
  /** When it began, which also names it. */
  readonly since: number;
  /** How long the device could then be quiet, in whole seconds. */
  readonly seconds: number;
}
