import { Learner, type TrainingExample } from '../ams/learning/learner.js';
import { matchPartitions } from '../ams/model/match-partitions.js';
import { Model } from '../ams/model/model.js';
import type { Snapshot } from '../ams/model/snapshot.js';
import { Scorer, type Scoring } from '../ams/scoring/scorer.js';
import type { Variable } from '../../config/variables.js';
import { isFault, type Finding } from '../../model/finding.js';
import { paceOf, recordTime, type DeviceHistory } from '../../model/history.js';
import type { Reading, Verdict } from '../../model/reading.js';
import type { Revision } from '../../model/revision.js';
import { Inspector, inspectorsOf } from '../checks/inspector.js';
import { PEERS } from '../parameters/checks.js';
import type { GateSetup } from '../setup.js';
import type { Assessment } from './assessment.js';
import { backlogOf, isLate, recordArrival } from './backlog.js';
import {
  combineFindings,
  keptValues,
  objectionTo,
  revisionsOf,
  without,
  withoutIdle,
} from './enforcement.js';
import { fleetRange } from './fleet-range.js';
import { recordCompleteness, withRecentValues } from './partial-readings.js';

/** A verdict, with what the rest of the engine needs of it. */
export type Judgement = Verdict & {
  readonly findings: readonly Finding[];
  /** Whether the reading is from a backlog: much older than its device's newest. */
  readonly late: boolean;
  /** The places of the variables whose `onlyWhen` is false. */
  readonly idle: readonly number[];
  /** What this reading shows about its device's earlier values. */
  readonly revisions: readonly Revision[];
  readonly example: TrainingExample;
};

/**
 * Judges and routes readings by one snapshot, which it never changes. `judge` is the usual call. It
 * is `assess`, `update` and `decide` in turn, and only `update` changes anything.
 */
export class Gate {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  private readonly model: Model;
  private readonly inspectorOf: (reading: Reading) => Inspector;
  private readonly scorer: Scorer;

  /** @param snapshot May have been fitted under other partitions or variables. */
  constructor(
    private readonly setup: GateSetup,
    snapshot: Snapshot,
  ) {
    const model = (this.model = new Model(setup, matchPartitions(setup, snapshot)));
    const fleet = snapshot.paper ? null : (variable: Variable) => fleetRange(model, variable);
    this.inspectorOf = inspectorsOf(setup, fleet, snapshot.peers);
    this.scorer = new Scorer(model);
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

  /** Checks each value of a reading, and scores the whole. */
  assess(reading: Reading, history: DeviceHistory | null): Assessment {
    const { time } = reading;
    const inspector = this.inspectorOf(reading);
    const { variables } = inspector;
    const late = history !== null && isLate(history, time);
    const past = late ? backlogOf(history) : history;
    const inspection = inspector.inspect(reading, past);

    const values = withoutIdle(reading.values, inspection);
    const faultlessValues = without(isFault, variables, values, inspection.findings);
    const faultless = this.scoring(faultlessValues, time, past);
    const { scorable, scored } = faultless;
    const unusual = scored?.outlier ? this.scorer.explain(variables, scorable, scored, past) : null;
    const findings = combineFindings(variables, inspection, unusual);
    let kept = faultless;
    if (faultlessValues !== values) {
      const left = keptValues(this.setup.gate, variables, values, findings, inspection);
      kept = this.scoring(left, time, past);
    }
    return { reading, findings, past, late, inspector, inspection, faultless, kept };
  }

  /** Records a reading in the history that it was assessed against. */
  update(history: DeviceHistory, { reading, past, inspector, inspection, kept }: Assessment): void {
    const { scorable, scored } = kept;
    const used = past ?? history;
    inspector.update(used, reading, inspection);
    recordCompleteness(used, inspection);
    if (scored) this.scorer.update(used, scorable, scored, inspection.findings.some(isFault));
    else recordTime(used, reading.time);
    recordArrival(history, used);
  }

  /** Accepts a reading into a partition, or rejects it. */
  private decide(assessment: Assessment, home: string | null): Judgement {
    const { findings, late, kept } = assessment;
    const { gate } = this.setup;
    const objection = objectionTo(gate, assessment);
    const isRejected = objection !== null && !gate.observeOnly;
    return {
      verdict: isRejected ? 'rejected' : 'accepted',
      partition: isRejected ? null : this.model.route(kept.scorable.point, home),
      score: kept.scored && kept.scored.score,
      reason: objection && objection.reason,
      detail: objection && objection.detail,
      findings,
      late,
      idle: assessment.inspection.marking.idle,
      revisions: revisionsOf(gate, assessment),
      example: exampleOf(assessment),
    } as Judgement;
  }

  /** The partition for a reading, however unusual it is. */
  route(reading: Reading, home: string | null): string {
    return this.model.route(this.model.standardiser.locate(reading.values), home);
  }

  /** Gathers what this gate's verdicts teach, for the next exchange. */
  learner(): Learner {
    return new Learner(this.model);
  }

  private scoring(
    sentValues: Reading['values'],
    time: number | null,
    past: DeviceHistory | null,
  ): Scoring {
    const { standardiser } = this.model;
    const values = withRecentValues(this.setup.variables, sentValues, time, past);
    const sent = standardiser.locate(sentValues);
    const point = values === sentValues ? sent : standardiser.locate(values);
    const scorable = { time, values, point, sent };
    return { scorable, scored: sent.known > 0 ? this.scorer.score(scorable, past) : null };
  }
}

function exampleOf({ past, late, inspector, inspection, faultless }: Assessment): TrainingExample {
  const { group, peers } = inspector;
  const pace = past ? paceOf(past) : 0;
  const share = pace > 0 && peers.interval > 0 ? (PEERS.mostWeight * pace) / peers.interval : 1;
  const history = !late && inspection.observations.some(Boolean) ? past : null;
  return { scorable: faultless.scorable, scored: faultless.scored, group, share, history };
}
