import { mayBeRevised } from '../../lib/engine/checks/hindsight.js';
import type { Block } from '../../lib/engine/taught/follower.js';
import { countUpTo } from '../../lib/maths/numbers.js';
import { isReading, type Reading, type Verdict } from '../../lib/model/reading.js';
import type { Judgement } from '../../lib/engine/gate/index.js';
import type { HealthSetup } from '../../lib/engine/health/index.js';
import { revisedVerdict, type Revision } from '../../lib/model/revision.js';
import { Replay, type Decision, type ReplayOptions } from '../../lib/run/replay.js';

/** A decision that no later reading can revise. */
export interface FinalDecision extends Omit<Decision, 'gate'> {
  /** Its place in the order of judging, from 0. */
  readonly serial: number;
}

interface FinalOptions extends Pick<ReplayOptions, 'exchangeEvery' | 'onIncident' | 'model'> {
  /** Called once for each reading, and not in order. */
  readonly onFinal: (decision: FinalDecision) => void;
}

interface Held extends FinalDecision {
  readonly reading: Reading & { readonly time: number };
  verdict: Verdict;
  /** How many of its values can still be revised. */
  open: number;
}

/**
 * A replay that gives each reading's findings as they stand after hindsight. A reading waits only
 * while a check or a model has a question open about one of its values, so memory does not grow with the rows.
 */
export class FinalReplay extends Replay {
  private readonly unsettled: Waiting;

  constructor(setup: HealthSetup, { onFinal, ...options }: FinalOptions) {
    const waiting = new Waiting(setup.variables, onFinal, options.model !== undefined);
    super(setup, { ...options, onDecision: (decision) => waiting.add(decision, this) });
    this.unsettled = waiting;
  }

  protected override takeBlock(block: Block): void {
    super.takeBlock(block);
    this.unsettled.takeBlock(block);
  }

  override finish(): void {
    super.finish();
    this.unsettled.releaseAll();
  }
}

class Waiting {
  /** For each device and each of its variables, the readings whose value is in question, oldest first. */
  private readonly byDevice = new Map<string, Held[][]>();
  /** For each device, the readings that a model has yet to judge. */
  private readonly untaught = new Map<string, Held[]>();
  private serial = 0;

  constructor(
    private readonly variables: HealthSetup['variables'],
    private readonly onFinal: FinalOptions['onFinal'],
    private readonly hasModel: boolean,
  ) {}

  add({ row, reading, verdict }: Decision, { fleet }: Replay): void {
    const serial = this.serial++;
    const { device, time } = reading;
    if (!isReading(reading) || device === null || time === null)
      return this.onFinal({ serial, row, reading, verdict });

    const { history } = fleet.device(device);
    let queues = this.byDevice.get(device);
    let held: Held | undefined;
    if (this.hasModel) {
      held = { serial, row, reading, verdict: plainVerdict(verdict), open: 1 } as Held;
      const queue = this.untaught.get(device) ?? [];
      if (queue.push(held) === 1) this.untaught.set(device, queue);
    }
    for (const revision of (verdict as Judgement).revisions) this.revise(revision);
    for (let i = 0; i < this.variables.length; i++) {
      const queue = queues?.[i];
      while (queue?.length && !mayBeRevised(history, i, queue[0].reading.time))
        this.release(queue.shift() as Held);
      if (reading.values[i] === null || !mayBeRevised(history, i, time)) continue;
      if (!queues) this.byDevice.set(device, (queues = this.variables.map(() => [])));
      held ??= { serial, row, reading, verdict: plainVerdict(verdict), open: 0 } as Held;
      held.open++;
      queues[i].push(held);
    }
    if (!held) this.onFinal({ serial, row, reading, verdict });
  }

  releaseAll(): void {
    for (const queues of this.byDevice.values())
      for (const held of queues.flat()) this.release(held);
    for (const queue of this.untaught.values()) for (const held of queue) this.release(held);
    this.byDevice.clear();
    this.untaught.clear();
  }

  takeBlock({ device, judged, through }: Block): void {
    const queue = this.untaught.get(device) ?? [];
    const unjudged = queue.findIndex(({ reading }) => reading.time > through);
    const due = queue
      .splice(0, unjudged < 0 ? queue.length : unjudged)
      .sort((a, b) => a.reading.time - b.reading.time);
    const times = due.map(({ reading }) => reading.time);
    for (const revision of judged.flatMap(({ revisions }) => revisions)) {
      for (let i = countUpTo(times, revision.last) - 1; times[i] >= revision.first; i--)
        due[i].verdict = revisedVerdict(this.variables, due[i].reading, due[i].verdict, revision);
    }
    for (const held of due) this.release(held);
  }

  private revise(revision: Revision): void {
    const { variables } = this;
    const index = variables.findIndex(({ name }) => name === revision.variable);
    for (const held of this.byDevice.get(revision.device)?.[index] ?? [])
      held.verdict = revisedVerdict(variables, held.reading, held.verdict, revision);
  }

  private release(held: Held): void {
    if (--held.open === 0) this.onFinal(held);
  }
}

/** Without what the gate adds for its learner, which is far larger. */
export function plainVerdict(given: Verdict): Verdict {
  const { verdict, partition, score, reason, detail, findings = [] } = given;
  return { verdict, partition, score, reason, detail, findings } as Verdict;
}
