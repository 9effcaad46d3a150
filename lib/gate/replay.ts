import { exchange } from '../ams/learning/exchange.js';
import type { Learner } from '../ams/learning/learner.js';
import type { Snapshot } from '../ams/model/snapshot.js';
import { Histories } from '../domain/history.js';
import type { Incident } from '../domain/incident.js';
import {
  invalid,
  isReading,
  type Reading,
  type Unreadable,
  type Verdict,
} from '../domain/reading.js';
import { FileWatch } from '../health/file-watch.js';
import type { HealthSetup } from '../health/index.js';
import { fit } from './fit.js';
import { Gate } from './gate.js';

const DEFAULT_EXCHANGE_EVERY = 50;

export interface Decision {
  /** Counts the readings in the order given, from 1, unless they brought their own numbers. */
  readonly row: number;
  readonly reading: Reading | Unreadable;
  readonly verdict: Verdict;
  /** The gate that judged it; null for what could not be read. */
  readonly gate: Gate | null;
}

export interface ReplayOptions {
  /** Called once for each reading, in order. Those of the warm-up wait until it ends. */
  readonly onDecision: (decision: Decision) => void;
  /**
   * Called when an incident opens, and again when it closes, by the readings' own clock. Readings
   * need a device and a time for it. Without this, no incidents are looked for.
   */
  readonly onIncident?: (incident: Incident) => void;
  /** Readings between exchanges. Default: 50. */
  readonly exchangeEvery?: number;
}

interface Stage {
  readonly snapshot: Snapshot;
  readonly gate: Gate;
  readonly learner: Learner;
}

/** The whole scheme in memory: the warm-up, one gate, and an exchange every so many readings. */
export class Replay {
  private readonly histories = new Histories();
  private readonly watch: FileWatch | null;
  private held: Pick<Decision, 'row' | 'reading'>[] = [];
  private warmup: Reading[] = [];
  private stage: Stage | null = null;
  private rows = 0;
  private sinceExchange = 0;

  constructor(
    private readonly setup: HealthSetup,
    private readonly options: ReplayOptions,
  ) {
    this.watch = options.onIncident ? new FileWatch(setup, options.onIncident) : null;
  }

  /** As of the last exchange; null during the warm-up. */
  get snapshot(): Snapshot | null {
    return this.stage?.snapshot ?? null;
  }

  /** The incidents that have not closed, as they stand now. */
  openIncidents(): Incident[] {
    return this.watch?.openIncidents() ?? [];
  }

  push(reading: Reading | Unreadable, row: number = this.rows + 1): void {
    this.rows++;
    if (this.stage || (!isReading(reading) && this.held.length === 0)) {
      this.decide(row, reading, true);
      return;
    }
    this.held.push({ row, reading });
    if (isReading(reading) && this.warmup.push(reading) >= this.setup.gate.warmup) this.endWarmup();
  }

  /** Ends the warm-up with the readings that there are, if it has not ended yet, and reports the last row's incidents. */
  finish(): void {
    this.endWarmup();
    this.watch?.finish();
  }

  private endWarmup(): void {
    if (this.warmup.length === 0) return;
    const { held, warmup } = this;
    this.held = [];
    this.warmup = [];
    this.install(fit(this.setup, warmup));
    for (const { row, reading } of held) this.decide(row, reading, false);
  }

  private decide(row: number, reading: Reading | Unreadable, learn: boolean): void {
    const { onDecision, exchangeEvery = DEFAULT_EXCHANGE_EVERY } = this.options;
    const { device, time } = reading;
    const { watch } = this;
    watch?.settle(time);
    if (!isReading(reading)) {
      onDecision({ row, reading, verdict: invalid(reading), gate: null });
      const { detail } = reading;
      if (device !== null)
        watch?.add({
          device,
          time,
          values: null,
          detail,
          findings: [],
          late: false,
          history: null,
        });
      return;
    }
    const { snapshot, gate, learner } = this.stage as Stage;
    const history = this.histories.of(reading);
    const verdict = gate.judge(reading, null, history);
    onDecision({ row, reading, verdict, gate });
    const { values, tags } = reading;
    const { findings, late } = verdict;
    if (device !== null) watch?.add({ device, time, values, tags, findings, late, history });
    if (!learn) return;
    learner.add(reading, verdict);
    if (++this.sinceExchange >= exchangeEvery) {
      this.install(exchange(this.setup, snapshot, learner.drain()));
    }
  }

  private install(snapshot: Snapshot): void {
    const gate = new Gate(this.setup, snapshot);
    this.stage = { snapshot, gate, learner: gate.learner() };
    this.sinceExchange = 0;
  }
}
