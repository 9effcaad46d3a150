import type { Decision, Gate } from '../../lib/gate/index.js';

const USUAL_RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1];

/** Counts what other reject rates would have rejected, given the scores of this run. */
export class Rates {
  readonly rows: { rate: number; rejected: number }[];
  private gate: Gate | null = null;
  private thresholds: number[] = [];

  constructor(private readonly setting: number) {
    const rates = [...new Set([...USUAL_RATES, setting])].sort((a, b) => a - b);
    this.rows = rates.map((rate) => ({ rate, rejected: 0 }));
  }

  add({ gate, verdict: { score, reason } }: Decision): void {
    if (!gate) return;
    if (gate !== this.gate) {
      this.gate = gate;
      this.thresholds = this.rows.map(({ rate }) =>
        rate === this.setting ? gate.threshold : gate.thresholdAt(rate),
      );
    }
    // A broken rule, such as a range, has no score, and is a rejection at any rate.
    const unusual = score ?? (reason === null ? -Infinity : Infinity);
    for (let i = 0; i < this.rows.length; i++) {
      if (unusual > this.thresholds[i]) this.rows[i].rejected++;
    }
  }
}
