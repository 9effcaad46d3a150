import type { GateSetup } from '../../lib/engine/setup.js';
import { isReading } from '../../lib/model/reading.js';
import { Replay, type Decision } from '../../lib/run/replay.js';
import type { Report } from '../web/data.js';

const USUAL_RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1];

/**
 * Counts what other reject rates would have rejected, by replaying the rows under each. The run's
 * own scores cannot tell, because the rate also changes what the gate learns.
 */
export class Rates {
  private readonly rates: { readonly rate: number; rejected: number }[];
  /** One for each rate but the run's own, whose verdicts are at hand. */
  private readonly replays: Replay[];
  private rows = 0;

  constructor(
    private readonly setup: GateSetup,
    private readonly mostRows: number,
    exchangeEvery?: number,
  ) {
    const { gate } = setup;
    const rates = [...new Set([...USUAL_RATES, gate.rejectRate])].sort((a, b) => a - b);
    this.rates = rates.map((rate) => ({ rate, rejected: 0 }));
    const others = rates.filter((rate) => rate !== gate.rejectRate);
    this.replays = others.map((rejectRate) => {
      const onDecision = (decision: Decision): void => this.count(rejectRate, decision);
      return new Replay({ ...setup, gate: { ...gate, rejectRate } }, { exchangeEvery, onDecision });
    });
  }

  add(decision: Decision): void {
    if (this.rows === this.mostRows) return;
    this.rows++;
    if (!isReading(decision.reading)) return;
    this.count(this.setup.gate.rejectRate, decision);
    for (const replay of this.replays) replay.push(decision.reading);
  }

  finish(): Pick<Report, 'rates' | 'ratedRows'> {
    for (const replay of this.replays) replay.finish();
    return { rates: this.rates, ratedRows: this.rows };
  }

  private count(rate: number, { verdict: { reason, findings = [] } }: Decision): void {
    const isMarked = this.setup.gate.enforce === 'value' && findings.length > 0;
    if (reason === null && !isMarked) return;
    for (const own of this.rates) if (own.rate === rate) own.rejected++;
  }
}
