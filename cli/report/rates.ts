import type { GateSetup } from '../../lib/engine/setup.js';
import { isReading } from '../../lib/model/reading.js';
import { Replay, type Decision } from '../../lib/run/replay.js';
import type { Report } from '../web/data.js';

const USUAL_RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1];

/** Each rate costs a replay, so a longer file is compared on this many of its first rows. */
const MAX_ROWS = 200_000;

interface Trial {
  readonly rate: number;
  rejected: number;
  /** Absent for the run's own rate, whose verdicts are at hand. */
  replay?: Replay;
}

/**
 * Counts what other reject rates would have rejected, by replaying the rows under each. The run's
 * own scores cannot tell, because the rate also changes what the gate learns.
 */
export class Rates {
  private readonly trials: Trial[];
  private rows = 0;

  constructor(
    private readonly setup: GateSetup,
    exchangeEvery?: number,
  ) {
    const { gate } = setup;
    const rates = [...new Set([...USUAL_RATES, gate.rejectRate])].sort((a, b) => a - b);
    this.trials = rates.map((rate) => {
      const trial: Trial = { rate, rejected: 0 };
      if (rate === gate.rejectRate) return trial;
      const onDecision = (decision: Decision): void => this.count(trial, decision);
      const other = { ...setup, gate: { ...gate, rejectRate: rate } };
      trial.replay = new Replay(other, { exchangeEvery, onDecision });
      return trial;
    });
  }

  add(decision: Decision): void {
    if (this.rows === MAX_ROWS) return;
    this.rows++;
    if (!isReading(decision.reading)) return;
    for (const trial of this.trials) {
      if (trial.replay) trial.replay.push(decision.reading);
      else this.count(trial, decision);
    }
  }

  finish(): Pick<Report, 'rates' | 'ratedRows'> {
    for (const { replay } of this.trials) replay?.finish();
    const rates = this.trials.map(({ rate, rejected }) => ({ rate, rejected }));
    return { rates, ratedRows: this.rows };
  }

  private count(trial: Trial, { verdict: { reason, findings = [] } }: Decision): void {
    const isMarked = this.setup.gate.enforce === 'value' && findings.length > 0;
    if (reason !== null || isMarked) trial.rejected++;
  }
}
