import { Learner, type Evidence } from '../ams/learning/learner.js';
import { Model } from '../ams/model/model.js';
import type { Point } from '../ams/model/point.js';
import { matchPartitions } from '../ams/model/reshape.js';
import type { Snapshot } from '../ams/model/snapshot.js';
import { Scorer, type Scored } from '../ams/scoring/scorer.js';
import type { GateSetup } from '../ams/setup.js';
import { Checks } from '../checks/index.js';
import type { Finding } from '../domain/finding.js';
import type { DeviceHistory } from '../domain/history.js';
import type { Reading, Verdict } from '../domain/reading.js';
import { objectionTo } from './enforcement.js';

/** All that the gate has found out about one reading. */
export interface Assessment {
  readonly reading: Reading;
  /** By variable. Empty for a reading with nothing wrong. */
  readonly findings: readonly Finding[];
  /** The reading in the model's standard units. */
  readonly point: Point;
  /** Null where a check objected, or the model knows none of the reading's variables. */
  readonly scored: Scored | null;
}

/** A verdict, with what a learner needs of it. `evidence` is null where nothing was scored. */
export type Judgement = Verdict & {
  readonly findings: readonly Finding[];
  readonly evidence: Evidence | null;
};

/**
 * Judges and routes readings by one snapshot, which it never changes. `judge` is the usual call. It
 * is `assess`, `update` and `decide` in turn, and only `update` changes anything.
 */
export class Gate {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  private readonly model: Model;
  private readonly checks: Checks;
  private readonly scorer: Scorer;

  /** @param snapshot May have been fitted under other partitions or variables. */
  constructor(
    private readonly setup: GateSetup,
    snapshot: Snapshot,
  ) {
    this.model = new Model(setup, matchPartitions(setup, snapshot));
    this.checks = new Checks(setup.variables);
    this.scorer = new Scorer(this.model);
    this.threshold = this.scorer.threshold;
  }

  /**
   * @param home The partition that the reading was sent to, if any.
   * @param history Its device's, which is updated in place; null judges the reading alone.
   */
  judge(reading: Reading, home: string | null, history: DeviceHistory | null): Judgement {
    const assessment = this.assess(reading, history);
    if (history) this.update(history, assessment);
    return this.decide(assessment, home);
  }

  /** Checks and scores a reading. */
  assess(reading: Reading, history: DeviceHistory | null): Assessment {
    const findings = this.checks.inspect(reading, history);
    const point = this.model.standardiser.locate(reading.values);
    if (findings.length > 0 || point.known === 0) return { reading, findings, point, scored: null };

    const scored = this.scorer.score(point, reading.time, history);
    const unusual = scored.outlier ? this.scorer.explain(reading, point, scored) : findings;
    return { reading, findings: unusual, point, scored };
  }

  /** Records a reading in the history that it was assessed against. */
  update(history: DeviceHistory, { reading, point, scored }: Assessment): void {
    this.checks.update(reading.values, history);
    if (scored) this.scorer.update(history, point, reading.time, scored);
  }

  /** Accepts a reading into a partition, or rejects it. */
  decide({ reading, findings, point, scored }: Assessment, home: string | null): Judgement {
    const objection = objectionTo(this.setup, reading.values, findings);
    const score = scored && scored.score;
    const evidence = scored && this.evidenceOf(scored);
    if (objection && !this.setup.gate.observeOnly) {
      const { reason, detail } = objection;
      return { verdict: 'rejected', partition: null, score, reason, detail, findings, evidence };
    }
    const reason = objection?.reason ?? null;
    const detail = objection?.detail ?? null;
    const partition = this.model.route(point, home);
    return { verdict: 'accepted', partition, score, reason, detail, findings, evidence };
  }

  /** The partition for a reading, however unusual it is. */
  route(reading: Reading, home: string | null): string {
    return this.model.route(this.model.standardiser.locate(reading.values), home);
  }

  /** The threshold that another false-reject rate would have. */
  thresholdAt(rejectRate: number): number {
    return this.model.calibration.thresholdAt(rejectRate);
  }

  /** Gathers what this gate's verdicts teach, for the next exchange. */
  learner(): Learner {
    return new Learner(this.model);
  }

  private evidenceOf({ level, step, total, steps, drift }: Scored): Evidence {
    const clippedSteps = steps && !Number.isNaN(step) ? this.model.steps.clipped(steps) : null;
    return { level, step, total, clippedSteps, drifting: drift !== null && drift.drifting };
  }
}
