import * as checks from '../../../lib/engine/parameters/checks.js';
import * as health from '../../../lib/engine/parameters/health.js';
import * as learning from '../../../lib/engine/parameters/learning.js';
import * as scoring from '../../../lib/engine/parameters/scoring.js';
import * as warmUp from '../../../lib/engine/parameters/warm-up.js';

/** Groups of tuned numbers, such as `{ STEP: { reversion: 0.2 } }`. */
export type ParameterGroups = Record<string, object>;

export const PARAMETERS: ParameterGroups = {
  ...checks,
  ...health,
  ...learning,
  ...scoring,
  ...warmUp,
};

/** Changes the engine's own numbers, for the rest of this process. */
export function varyParameters(changes: ParameterGroups) {
  for (const [group, numbers] of Object.entries(changes)) Object.assign(PARAMETERS[group], numbers);
}
