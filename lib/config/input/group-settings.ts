import type { HealthSettingsInput } from './health.js';

/** It needs `devices` or `tags`. With both, a reading must match both. */
export type GroupInput = {
  /**
   * Names such as `freezer-*`, in which `*` is any text and `?` one character.
   * @default - any device
   */
  devices?: string[];
  /**
   * The value, or values, that each of these tags must have. `*` and `?` work here too.
   * @default - any tags
   */
  tags?: Record<string, string | string[]>;
  /**
   * The device types that the group is for.
   * @default - all
   */
  types?: string[];
  /**
   * Limits by variable, which replace its own in each of those types that has it.
   * @default {}
   */
  variables?: Record<string, LimitsInput>;
  /**
   * When one of its devices is silent.
   * @default - the top-level `health`
   */
  health?: HealthSettingsInput;
};

type LimitsInput = {
  /**
   * A smaller value is bad.
   * @default - the variable's own
   */
  min?: number;
  /**
   * A larger value is bad.
   * @default - the variable's own
   */
  max?: number;
  /**
   * A value is bad once a device has repeated it more than this many times in a row.
   * @default - the variable's own
   */
  flatline?: number;
};
