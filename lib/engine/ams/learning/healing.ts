import { sensorKey } from '../../../model/sensor.js';
import { variance } from '../../../maths/moments.js';
import { HEALING } from '../../parameters/learning.js';
import type { GateSetup } from '../../setup.js';
import { describes, type Axis } from '../model/axes.js';
import { Population } from '../model/population.js';
import type { Snapshot } from '../model/snapshot.js';

/** The whole range of the trusted values is taken for this many standard deviations. */
const DEVIATIONS_IN_RANGE = 4;

/**
 * A scale or a partition that was fitted to junk leaves the model blind to that variable. It shows
 * as a spread far wider than all that the sensors themselves trust.
 *
 * @returns New axes for such variables, from the sensors' usual ranges.
 */
export function healedAxes(setup: GateSetup, snapshot: Snapshot): Axis[] {
  const { everyExchanges } = HEALING;
  if (snapshot.paper || setup.gate.profile !== 'adaptive') return [];
  if (snapshot.exchanges % everyExchanges !== everyExchanges - 1) return [];
  const { overall } = new Population(setup, snapshot);
  const sensors = snapshot.peers.flatMap((peer) => peer.sensors);

  return snapshot.axes.flatMap((axis, j) => {
    const variable = setup.variables.find((each) => describes(axis, each));
    if (variable?.type !== 'numeric') return [];
    const trusted = sensors.filter(
      (sensor) => sensor.key === sensorKey(variable) && sensor.established,
    );
    if (trusted.length === 0) return [];
    const low = Math.min(...trusted.map((sensor) => sensor.low));
    const high = Math.max(...trusted.map((sensor) => sensor.high));
    // Even with a small variance, too wide a scale hides faults, since `extraVariance` is in its units.
    const spread = axis.scale * Math.max(Math.sqrt(variance(overall, j)), 0.1);
    if (!(spread > HEALING.ranges * (high - low) && high > low)) return [];

    const scale = (high - low) / DEVIATIONS_IN_RANGE;
    const resolution = Math.min(...trusted.map((sensor) => sensor.resolution / scale), 1);
    return { ...axis, centre: low / 2 + high / 2, scale, resolution, signed: low < 0 };
  });
}
