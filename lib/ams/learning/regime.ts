import { WeirError } from '../../errors.js';
import { hash53 } from '../../hash.js';
import type { Reading } from '../../domain/reading.js';
import { histogramsOf } from '../scoring/calibration.js';
import { addCategories } from '../model/categories.js';
import { Mixture } from '../scoring/mixture.js';
import { addVector, fadeMoments, variance } from '../../maths/moments.js';
import { quantile, sorted, sum, trim } from '../../maths/numbers.js';
import { Standardiser, pointAt } from '../model/point.js';
import { Population } from '../model/population.js';
import { matchPartitions } from '../model/reshape.js';
import { boundSample, type Row } from '../../maths/sample.js';
import { Selector } from '../selection/selector.js';
import type { Delta, GateSetup, Room, Snapshot, Upheaval, Witness } from '../model/snapshot.js';

/** An upheaval becomes a regime once it has lasted this many exchanges and outliers. */
const LEAST_EXCHANGES = 3;
const LEAST_OUTLIERS = 100;
/** This many are enough to tell what kind of upheaval it is. */
const TELLING_OUTLIERS = 20;
/** A device that has been silent for this many exchanges no longer speaks for the old regime. */
const WITNESS_EXCHANGES = 60;
/** A stuck sensor is far from normal, with almost no spread; both in standard deviations. */
const STUCK_DISTANCE = 2;
const STUCK_SPREAD = 0.05;
/** The new regime's least share of the statistics, once adopted. */
const ADOPTED_SHARE = 1 / 3;

/** Where an upheaval's outliers lie on one axis, in standard units. */
export interface Shift {
  readonly axis: number;
  readonly from: number;
  readonly to: number;
  /** In the old regime's standard deviations. */
  readonly distance: number;
  readonly stuck: boolean;
}

export interface Regime {
  readonly status: 'pending' | 'refused';
  readonly upheaval: Upheaval;
  /** Largest first. */
  readonly shifts: readonly Shift[];
}

export function deviceTicket(device: string): number {
  return hash53(device) >>> 2;
}

/** The devices of the warm-up. */
export function firstWitnesses(readings: readonly Reading[], room: Room): Witness[] {
  const devices = [...new Set(readings.map(({ device }) => device))].filter((d) => d !== null);
  const calm = { heard: 0, disturbed: false, strained: null };
  return boundSample(
    devices.map((device) => ({ ticket: deviceTicket(device), ...calm })),
    room.devices,
  );
}

/** Follows which devices are being rejected, and whether most readings are. */
export function watchRegime(snapshot: Snapshot, news: Delta, room: Room): Snapshot {
  const heard = snapshot.exchanges;
  const roster = new Map<number, Witness>();
  for (const witness of snapshot.witnesses) {
    if (heard - witness.heard < WITNESS_EXCHANGES) roster.set(witness.ticket, witness);
  }
  news.devices.forEach((excess, ticket) => {
    const strained = news.strains.has(ticket) ? heard : (roster.get(ticket)?.strained ?? null);
    roster.set(ticket, { ticket, heard, disturbed: excess >= 0, strained });
  });
  const witnesses = boundSample([...roster.values()], room.devices);
  return { ...snapshot, witnesses, upheaval: extend(snapshot.upheaval, news, room) };
}

function extend(before: Upheaval | null, news: Delta, room: Room): Upheaval | null {
  const judged = (before?.judged ?? 0) + news.judged;
  const outliers = (before?.outliers ?? 0) + news.outliers;
  // A handful of good readings is too little to call a long upheaval over.
  const calm = news.judged - 2 * news.outliers;
  if (calm >= 10 || 2 * outliers < judged || outliers === 0) return null;
  // New rows push out old ones, so the sample shows the fleet as it is now.
  const fresh = boundSample([...news.outlierSample], room.outlierRows / 2);
  const sample = [...fresh, ...(before?.sample ?? [])].slice(0, room.outlierRows);
  const shrink = Math.min(1, (2 * Math.max(LEAST_OUTLIERS, news.judged)) / outliers);
  return {
    exchanges: (before?.exchanges ?? 0) + 1,
    judged: judged * shrink,
    outliers: outliers * shrink,
    sample,
  };
}

/** The new regime, if most devices have been rejected for long enough. */
export function assessRegime(setup: GateSetup, snapshot: Snapshot): Regime | null {
  const { upheaval } = snapshot;
  if (!upheaval || upheaval.exchanges < LEAST_EXCHANGES) return null;
  return upheaval.outliers < LEAST_OUTLIERS ? null : examine(setup, snapshot, upheaval);
}

export function adoptsByItself({ gate }: GateSetup, regime: Regime | null): boolean {
  return (
    gate.profile === 'adaptive' && gate.adoption === 'automatic' && regime?.status === 'pending'
  );
}

/**
 * What an exchange must leave alone, lest an upheaval that is not to be adopted gets in by degrees.
 * Where only some devices are affected, the partitions still have the others to follow.
 */
export function heldBack(
  setup: GateSetup,
  snapshot: Snapshot,
): 'nothing' | 'threshold' | 'everything' {
  const { upheaval } = snapshot;
  if (setup.gate.profile === 'frozen') return 'everything';
  if (!upheaval || upheaval.outliers < TELLING_OUTLIERS) return 'nothing';
  const regime = examine(setup, snapshot, upheaval);
  if (!regime) return 'threshold';
  return adoptsByItself(setup, regime) ? 'nothing' : 'everything';
}

function examine({ variables }: GateSetup, snapshot: Snapshot, upheaval: Upheaval): Regime | null {
  const { witnesses, axes } = snapshot;
  const disturbed = witnesses.filter((witness) => witness.disturbed).length;
  if (witnesses.length > 0 && 2 * disturbed <= witnesses.length) return null;

  const { overall, variances } = new Population(new Standardiser(variables, axes), snapshot);
  const shifts = axes.flatMap(({ resolution }, axis) => {
    const values = sorted(upheaval.sample.map(({ z }) => z[axis]));
    if (values.length === 0) return [];
    const [from, to] = [overall.mean[axis], quantile(values, 0.5)];
    const deviation = Math.sqrt(variances[axis]);
    const distance = Math.abs(to - from) / deviation;
    const spread = (quantile(values, 0.8) - quantile(values, 0.2)) / 1.68 / deviation;
    // A variable that seldom moved by a whole step before is not stuck for not moving now.
    const lively = variance(overall, axis) > resolution ** 2 / 2;
    return [
      {
        axis,
        from,
        to,
        distance,
        stuck: lively && distance > STUCK_DISTANCE && spread < STUCK_SPREAD,
      },
    ];
  });
  shifts.sort((a, b) => b.distance - a.distance);
  return { status: shifts.some(({ stuck }) => stuck) ? 'refused' : 'pending', upheaval, shifts };
}

/** Folds the upheaval's outliers, less the worst tenth, into the partitions nearest to them. */
export function adopt(setup: GateSetup, snapshot: Snapshot): Snapshot {
  const { sample = [], outliers = 0 } = snapshot.upheaval ?? {};
  const population = new Population(new Standardiser(setup.variables, snapshot.axes), snapshot);
  const selector = new Selector(setup, population);
  const medians = snapshot.axes.map((_, j) => quantile(sorted(sample.map(({ z }) => z[j])), 0.5));
  const rows = trim(sample, 0.1, ({ z }) =>
    sum(z.map((value, j) => (value - medians[j]) ** 2 / population.variances[j] || 0)),
  );

  const weight = Math.max(outliers, population.overall.n * ADOPTED_SHARE);
  const clusters = snapshot.clusters.map((cluster) => ({
    ...cluster,
    moments: fadeMoments(cluster.moments, 1 - ADOPTED_SHARE),
    categories: addCategories(new Map(), cluster.categories, 1 - ADOPTED_SHARE),
  }));
  for (const { z } of rows) {
    const { moments } = clusters[selector.select(pointAt(z), null, null)];
    const filled = z.map((value, j) =>
      Number.isNaN(value) ? (medians[j] ?? moments.mean[j]) : value,
    );
    addVector(moments, filled, weight / rows.length);
  }
  const adopted = { ...snapshot, clusters, upheaval: null, adoptions: snapshot.adoptions + 1 };
  return snapshot.axes.length > 0 ? recalibrate(setup, adopted, sample) : adopted;
}

/** The recorded levels are those of the old partitions. By them the new regime would stay rejected. */
function recalibrate(setup: GateSetup, snapshot: Snapshot, sample: readonly Row[]): Snapshot {
  const population = new Population(new Standardiser(setup.variables, snapshot.axes), snapshot);
  const mixture = new Mixture(population, snapshot);
  const scored = sample.map(({ z }) => ({ level: mixture.score(pointAt(z)) }));
  const { level } = histogramsOf(scored, setup.gate.rejectRate);
  return { ...snapshot, scores: { ...snapshot.scores, level } };
}

/**
 * Adopts the new regime at the operator's word, even one that was refused as a stuck sensor.
 * @throws WeirError if there is none.
 */
export function approveRegime(setup: GateSetup, snapshot: Snapshot): Snapshot {
  if (!assessRegime(setup, snapshot)) throw new WeirError('There is no new regime to adopt.');
  return adopt(setup, matchPartitions(setup, snapshot));
}
