import type { Reading, Verdict } from '../domain/reading.js';
import { Calibration } from '../ams/scoring/calibration.js';
import { check, type Objection } from '../checks/index.js';
import { explain } from '../ams/scoring/explain.js';
import type { Expectation } from '../maths/gaussian.js';
import type { DeviceHistory } from '../domain/history.js';
import { Learner, type Evidence } from '../ams/learning/learner.js';
import { Mixture } from '../ams/scoring/mixture.js';
import { Standardiser, type Point } from '../ams/model/point.js';
import { Population } from '../ams/model/population.js';
import { matchPartitions } from '../ams/model/reshape.js';
import { Selector } from '../ams/selection/selector.js';
import type { GateSetup, Snapshot } from '../ams/model/snapshot.js';
import { StepModel } from '../ams/scoring/steps.js';
import { noteStrain } from '../ams/scoring/device-drift.js';

/** A verdict, with what a learner needs of it. `evidence` is null where nothing was scored. */
export type Judgement = Verdict & { readonly evidence: Evidence | null };

/** Judges and routes readings by one snapshot. It never changes the snapshot. */
export class Gate {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  private readonly snapshot: Snapshot;
  private readonly population: Population;
  private readonly mixture: Mixture;
  private readonly steps: StepModel;
  private readonly calibration: Calibration;
  private readonly selector: Selector;
  private readonly point: Point;

  /** @param snapshot May have been fitted under other partitions or variables. */
  constructor(
    private readonly setup: GateSetup,
    snapshot: Snapshot,
  ) {
    const { rejectRate, densityThreshold } = setup.gate;
    const layout = new Standardiser(setup.variables, snapshot.axes);
    this.snapshot = matchPartitions(setup, snapshot);
    this.population = new Population(layout, this.snapshot);
    this.mixture = new Mixture(this.population, snapshot);
    this.steps = new StepModel(this.population, snapshot);
    this.calibration = new Calibration(snapshot.scores, rejectRate);
    this.selector = new Selector(setup, this.population);
    this.point = layout.newPoint();
    this.threshold =
      snapshot.paper && densityThreshold !== undefined
        ? this.calibration.score(this.mixture.scoreAtDensity(densityThreshold), NaN)
        : this.calibration.threshold;
  }

  /**
   * @param home The partition that the reading was sent to, if any.
   * @param history Its device's, which is updated in place; null judges the reading alone.
   */
  judge(reading: Reading, home: string | null, history: DeviceHistory | null): Judgement {
    const { calibration, steps } = this;
    const objection = check(this.setup.variables, reading.values, history);
    const point = this.population.layout.locate(reading.values, this.point);
    const level = this.mixture.score(point);
    if (objection || point.known === 0) return this.verdict(home, null, objection, null);

    const past = this.snapshot.paper ? null : history;
    const step = past ? steps.score(point.z, reading.time, past) : NaN;
    const total = calibration.total(level, step);
    const score = calibration.score(level, total);
    const lesson = Number.isNaN(step) ? null : steps.lesson();
    const strained = past !== null && noteStrain(past, calibration.level(level));
    const evidence = { level, step, total, lesson, strained };
    const outlier = score > this.threshold ? this.objectTo(reading, evidence) : null;
    if (past) steps.advance(point.z, reading.time, past, outlier !== null);
    return this.verdict(home, score, outlier, evidence);
  }

  /** The partition for a reading, however unusual it is. */
  route(reading: Reading, home: string | null): string {
    this.mixture.score(this.population.layout.locate(reading.values, this.point));
    return this.select(home);
  }

  /** The threshold that another false-reject rate would have. */
  thresholdAt(rejectRate: number): number {
    return this.calibration.thresholdAt(rejectRate);
  }

  /** Gathers what this gate's verdicts teach, for the next exchange. */
  learner(): Learner {
    return new Learner(this.setup, this.snapshot, this.population, this.mixture, this.calibration);
  }

  private select(home: string | null): string {
    const densities = this.snapshot.paper ? this.mixture.logDensities : null;
    return this.population.clusters[this.selector.select(this.point, home, densities)].name;
  }

  private objectTo({ values }: Reading, evidence: Evidence): Objection {
    const partition = this.mixture.likeliest();
    const expect = (z: Float64Array): Expectation[] =>
      this.calibration.blamesStep(evidence)
        ? this.steps.expectations(z)
        : this.mixture.expectations(z, partition);
    const detail = explain(this.population, values, this.point, expect, partition);
    return { reason: 'outlier', detail };
  }

  private verdict(
    home: string | null,
    score: number | null,
    objection: Objection | null,
    evidence: Evidence | null,
  ): Judgement {
    if (objection && !this.setup.gate.observeOnly) {
      const { reason, detail } = objection;
      return { verdict: 'rejected', partition: null, score, reason, detail, evidence };
    }
    const reason = objection?.reason ?? null;
    const detail = objection?.detail ?? null;
    return { verdict: 'accepted', partition: this.select(home), score, reason, detail, evidence };
  }
}
