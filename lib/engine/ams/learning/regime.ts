import type { Reading } from '../../../model/reading.js';
import { hash53 } from '../../../hash.js';
import { variance } from '../../../maths/moments.js';
import { quantile, sorted } from '../../../maths/numbers.js';
import { trimSample } from '../../../maths/sample.js';
import { REGIME } from '../../parameters/learning.js';
import type { GateSetup } from '../../setup.js';
import { Population } from '../model/population.js';
import { sizeLimits, type SizeLimits } from '../model/size-limits.js';
import type { Delta, RegimeCandidate, SampledDevice, Snapshot } from '../model/snapshot.js';

/** The standard deviations between a normal distribution's 20th and 80th percentiles. */
const CENTRAL_DEVIATIONS = 1.68;

/** Where a candidate's outliers lie on one axis, in standard units. */
export interface AxisMove {
  readonly axis: number;
  readonly from: number;
  readonly to: number;
  /** In the old regime's standard deviations. */
  readonly distance: number;
  readonly stuck: boolean;
}

/** A move of the whole fleet that has lasted long enough to be adopted. */
export interface Regime {
  /** `refused` where it looks like a stuck sensor. */
  readonly status: 'pending' | 'refused';
  readonly regimeCandidate: RegimeCandidate;
  /** Largest first. */
  readonly moves: readonly AxisMove[];
}

/** A device's key in samples. It is a hash, so every gate picks the same devices. */
export function deviceKey(device: string): number {
  return hash53(device) >>> 2;
}

/** A sample of the warm-up's devices. */
export function sampleDevices(readings: readonly Reading[], limits: SizeLimits): SampledDevice[] {
  const devices = [...new Set(readings.map(({ device }) => device))].filter((d) => d !== null);
  const calm = { lastHeard: 0, mostlyOutliers: false, lastDrifted: null };
  return trimSample(
    devices.map((device) => ({ key: deviceKey(device), ...calm })),
    limits.devices,
  );
}

/** Follows which devices are being rejected, and whether most readings are. */
export function watchRegime(setup: GateSetup, snapshot: Snapshot, merged: Delta): Snapshot {
  const limits = sizeLimits(setup);
  const lastHeard = snapshot.exchanges;
  const known = new Map<number, SampledDevice>();
  for (const device of snapshot.sampledDevices) {
    if (lastHeard - device.lastHeard < REGIME.silentExchanges) known.set(device.key, device);
  }
  merged.devices.forEach((excess, key) => {
    const lastDrifted = merged.drifting.has(key)
      ? lastHeard
      : (known.get(key)?.lastDrifted ?? null);
    known.set(key, { key, lastHeard, mostlyOutliers: excess >= 0, lastDrifted });
  });
  const sampledDevices = trimSample([...known.values()], limits.devices);
  const regimeCandidate = extend(snapshot.regimeCandidate, merged, limits);
  return { ...snapshot, sampledDevices, regimeCandidate };
}

/** The candidate with one more exchange in it, or null if most readings are good again. */
function extend(
  before: RegimeCandidate | null,
  merged: Delta,
  limits: SizeLimits,
): RegimeCandidate | null {
  const judged = (before?.judged ?? 0) + merged.judged;
  const outliers = (before?.outliers ?? 0) + merged.outliers;
  // A handful of good readings does not end a long run of outliers.
  const calm = merged.judged - 2 * merged.outliers;
  if (calm >= REGIME.calmReadings || 2 * outliers < judged || outliers === 0) return null;
  // New rows push out old ones, so the sample shows the fleet as it is now.
  const fresh = trimSample([...merged.outlierSample], limits.outlierRows / 2);
  const sample = [...fresh, ...(before?.sample ?? [])].slice(0, limits.outlierRows);
  const shrink = Math.min(1, (2 * Math.max(REGIME.leastOutliers, merged.judged)) / outliers);
  return {
    exchanges: (before?.exchanges ?? 0) + 1,
    judged: judged * shrink,
    outliers: outliers * shrink,
    sample,
  };
}

/** The new regime, if most devices have been rejected for long enough. */
export function assessRegime(setup: GateSetup, snapshot: Snapshot): Regime | null {
  const { regimeCandidate } = snapshot;
  if (!regimeCandidate || regimeCandidate.exchanges < REGIME.leastExchanges) return null;
  if (regimeCandidate.outliers < REGIME.leastOutliers) return null;
  return examine(setup, snapshot, regimeCandidate);
}

export function adoptsByItself({ gate }: GateSetup, regime: Regime | null): boolean {
  return (
    gate.profile === 'adaptive' && gate.adoption === 'automatic' && regime?.status === 'pending'
  );
}

/**
 * What an exchange must leave unlearned, so that a regime which may not be adopted does not seep in.
 * Where only some devices are affected, the partitions go on following the others.
 */
export function notToLearn(
  setup: GateSetup,
  snapshot: Snapshot,
): 'nothing' | 'threshold' | 'everything' {
  const { regimeCandidate } = snapshot;
  if (setup.gate.profile === 'frozen') return 'everything';
  if (!regimeCandidate || regimeCandidate.outliers < REGIME.tellingOutliers) return 'nothing';
  const regime = examine(setup, snapshot, regimeCandidate);
  if (!regime) return 'threshold';
  return adoptsByItself(setup, regime) ? 'nothing' : 'everything';
}

/** Null unless most devices are affected. */
function examine(
  setup: GateSetup,
  snapshot: Snapshot,
  regimeCandidate: RegimeCandidate,
): Regime | null {
  const { sampledDevices, axes } = snapshot;
  const affected = sampledDevices.filter((device) => device.mostlyOutliers).length;
  if (sampledDevices.length > 0 && 2 * affected <= sampledDevices.length) return null;

  const { overall, variances } = new Population(setup, snapshot);
  const moves = axes.flatMap(({ resolution }, axis) => {
    const values = sorted(regimeCandidate.sample.map(({ z }) => z[axis]));
    if (values.length === 0) return [];
    const [from, to] = [overall.mean[axis], quantile(values, 0.5)];
    const deviation = Math.sqrt(variances[axis]);
    const distance = Math.abs(to - from) / deviation;
    const spread = (quantile(values, 0.8) - quantile(values, 0.2)) / CENTRAL_DEVIATIONS / deviation;
    // A variable that seldom moved by a whole step before is not stuck for not moving now.
    const lively = variance(overall, axis) > resolution ** 2 / 2;
    const stuck = lively && distance > REGIME.stuckDistance && spread < REGIME.stuckSpread;
    return { axis, from, to, distance, stuck };
  });
  moves.sort((a, b) => b.distance - a.distance);
  const status = moves.some(({ stuck }) => stuck) ? 'refused' : 'pending';
  return { status, regimeCandidate, moves };
}
