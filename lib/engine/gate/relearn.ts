import type { Variable } from '../../config/variables.js';
import type { DeviceHistory } from '../../model/history.js';
import { newSensor, sensorKey } from '../../model/sensor.js';

/**
 * Makes a device learn a new baseline, after an operator has said that it was moved, was recalibrated or
 * was right. The learned checks treat its next readings as a new device's.
 *
 * @param name The variable whose sensor starts again. Default: all of them.
 */
export function relearn(
  history: DeviceHistory,
  variables: readonly Variable[],
  name?: string,
): void {
  const keys = variables.filter((v) => name === undefined || v.name === name).map(sensorKey);
  history.sensors = history.sensors?.map((sensor) => {
    if (!sensor || !keys.includes(sensor.key)) return sensor;
    // The operator vouches for the present level, so it is not implausible however far out it is.
    return Object.assign(newSensor(sensor.key, sensor.last, sensor.time), {
      interval: sensor.interval,
    });
  });
  // The scores are of whole readings, so they start again for any one sensor.
  history.track = [];
  history.levels = [0, 0, 0];
  history.apart = null;
  history.excursion = 0;
  history.backlog = null;
}
