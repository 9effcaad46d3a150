import type { Model } from '../ams/model/model.js';
import type { FleetRange } from '../checks/check.js';
import type { Variable } from '../../config/variables.js';

/** Where the model has a variable's values, in its own unit. Null if it has no axis for it. */
export function fleetRange(
  { standardiser, overall, variances, snapshot }: Model,
  variable: Variable,
): FleetRange | null {
  const axis = standardiser.columns.findIndex((column) => column?.variable.name === variable.name);
  if (axis < 0) return null;
  const { centre, scale, resolution } = snapshot.axes[axis];
  const variance = variances[axis];
  return {
    mean: centre + scale * overall.mean[axis],
    deviation: scale * Math.sqrt(variance),
    wideDeviation: scale * Math.sqrt(variance + snapshot.extraVariance[axis]),
    // Only a variable that was constant or came in bursts is judged as coarsely as this.
    restsAtZero: centre === 0 && resolution >= 2,
  };
}
