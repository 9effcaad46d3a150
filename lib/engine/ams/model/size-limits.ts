import { oncePer } from '../../../collections.js';
import { clamp } from '../../../maths/numbers.js';
import { PEERS } from '../../parameters/checks.js';
import type { GateSetup } from '../../setup.js';

/**
 * How much a snapshot or a delta keeps, such that 100 partitions of 32 variables fit one DynamoDB item.
 * K partitions of M variables take about 2 · K · M · (M + 5) bytes besides.
 */
export interface SizeLimits {
  /** Of each variable, over the whole fleet. */
  readonly labels: number;
  /** Of each variable, in each partition. */
  readonly clusterLabels: number;
  /** Sampled readings of each partition, which only the paper's Eq. 3 needs. */
  readonly clusterRows: number;
  /** Sampled outliers. */
  readonly outlierRows: number;
  /** Sampled values of a variable that has no axis yet. Once it has this many, it gets one. */
  readonly newValues: number;
  /** Sampled devices, which tell whether the whole fleet has moved. */
  readonly devices: number;
  /** Sampled devices of each group, with their sensors. */
  readonly peers: number;
  readonly excursions: number;
}

export const sizeLimits = oncePer(({ partitions, variables, gate }: GateSetup): SizeLimits => {
  /** An equal part of a budget, from 1 to `most`. */
  const share = (budget: number, most: number, among = variables.length): number =>
    clamp(Math.floor(budget / among), 1, most);
  const labelled = variables.filter(({ type }) => type === 'nominal' || type === 'binary').length;
  return {
    labels: share(1024, 64, labelled || 1),
    clusterLabels: share(2048 / partitions.length, 32, labelled || 1),
    clusterRows: gate.profile === 'paper' ? share(16_384 / partitions.length, 64) : 0,
    outlierRows: share(4096, 128),
    newValues: Math.min(gate.warmup, share(3200, 200)),
    devices: 64,
    peers: Math.max(5, share(1024, PEERS.devices)),
    excursions: 32,
  };
});
