import type { Variable } from '../config/variables.js';
import type { Finding } from '../domain/finding.js';
import type { DeviceHistory } from '../domain/history.js';
import type { Value } from '../domain/reading.js';

/** One way in which a value can be wrong. A missing value is passed as null. */
export interface Check {
  appliesTo(variable: Variable): boolean;
  /** Changes nothing. `history` is null for a reading that is judged alone. */
  inspect(variable: Variable, value: Value, history: DeviceHistory | null): Finding | null;
  /** Records what `inspect` needs to know about this value when the device's next one comes. */
  update?(variable: Variable, value: Value, history: DeviceHistory): void;
}
