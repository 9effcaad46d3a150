import pMap from 'p-map';
import { groupBy } from '../../../lib/collections.js';
import type { Deployment } from '../template/deployment.js';
import type { Functions } from './functions.js';
import type { Outcome } from './runtime.js';

interface ScheduleProperties {
  ScheduleExpression: string;
  Targets: [{ Arn: string; Input?: string }];
}

/** Each device type has a rule, and each invocation under way takes a sandbox of this machine's. */
const RULES_AT_ONCE = 4;

/** A rule that is rarer than the most frequent keeps its proportion, up to this. Each seal makes files. */
const SLOWEST = 5;

/** EventBridge's scheduled rules, at a quicker pace than their own. */
export class Schedule {
  private readonly rules: ScheduleProperties[];
  private readonly running = new Map<Promise<unknown>, readonly ScheduleProperties[]>();
  private readonly timers: NodeJS.Timeout[];

  /** @param seconds Between runs of the most frequent rule. 0 leaves them all to `fire`. */
  constructor(
    deployment: Deployment,
    private readonly functions: Functions,
    seconds: number,
  ) {
    this.rules = deployment.all('AWS::Events::Rule');
    const least = Math.min(...this.rules.map(minutesOf));
    this.timers = [...groupBy(seconds > 0 ? this.rules : [], minutesOf)].map(([minutes, same]) => {
      // On AWS a run ends before the next is due. At this pace it may not, so that one is skipped.
      const isRunning = (): boolean =>
        [...this.running.values()].some((own) => own.includes(same[0]));
      const period = seconds * Math.min(minutes / least, SLOWEST);
      return setInterval(() => isRunning() || void this.fire(same), period * 1000);
    });
  }

  async fire(rules: readonly ScheduleProperties[] = this.rules): Promise<Outcome[]> {
    const invoke = ({ Targets: [{ Arn, Input = '{}' }] }: ScheduleProperties): Promise<Outcome> =>
      this.functions.invoke(Arn, JSON.parse(Input) as object);
    const run = pMap(rules, invoke, { concurrency: RULES_AT_ONCE });
    this.running.set(run, rules);
    return run.finally(() => this.running.delete(run));
  }

  /** Waits for the runs now in progress. */
  async settled(): Promise<void> {
    await Promise.all(this.running.keys());
  }

  stop(): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    return this.settled();
  }
}

function minutesOf({ ScheduleExpression: rate }: ScheduleProperties): number {
  return Number(/\d+/.exec(rate)) * (rate.includes('hour') ? 60 : 1);
}
