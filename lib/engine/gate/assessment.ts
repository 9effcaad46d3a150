import type { Finding } from '../../model/finding.js';
import type { DeviceHistory } from '../../model/history.js';
import type { Reading } from '../../model/reading.js';
import type { Scoring } from '../ams/scoring/scorer.js';
import type { Inspection, Inspector } from '../checks/inspector.js';

/** All that the gate has found out about one reading. */
export interface Assessment {
  readonly reading: Reading;
  /** At most one for each variable. Empty for a reading with nothing wrong. */
  readonly findings: readonly Finding[];
  /** The history that it was compared with: its device's, or for a late reading that of its backlog. */
  readonly past: DeviceHistory | null;
  readonly late: boolean;
  /** The checks of its device's group, and what they made of it. */
  readonly inspector: Inspector;
  readonly inspection: Inspection;
  /** The values that are not at fault. The fleet's model learns from these. */
  readonly faultless: Scoring;
  /** The values that give its score and partition, and that the next step starts from. Usually `faultless`. */
  readonly kept: Scoring;
}
