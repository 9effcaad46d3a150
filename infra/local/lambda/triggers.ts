import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { groupBy, range } from '../../../lib/collections.js';
import { WeirError } from '../../../lib/errors.js';
import { Mapping, type Host, type MappingProperties, type Pace } from './mapping.js';
import { Schedule } from './schedule.js';

const POLL_MILLISECONDS = 20;
/**
 * A drain gives up when the exchange has failed this often in a row. One run makes dozens of calls
 * for each device type, so where faults are injected most runs fail somewhere.
 */
const EXCHANGE_ATTEMPTS = 100;

export interface DrainOptions {
  /** Also wait for delayed messages, such as a window's timer. */
  readonly delayed?: boolean;
  /** Ends the wait early, without an error. */
  readonly signal?: AbortSignal;
}

type Settings = Pace & { exchangeSeconds: number; pollers: number; stepwise: boolean };

/** Everything that invokes a function: the queues' mappings and the schedule. */
export class Triggers {
  readonly schedule: Schedule;
  private readonly mappings: readonly Mapping[];
  private stopped = false;

  constructor(
    private readonly host: Host,
    private readonly settings: Settings,
  ) {
    const { deployment, functions } = host;
    const all = deployment.all<MappingProperties>('AWS::Lambda::EventSourceMapping');
    this.mappings = [...groupBy(all, (own) => own.FunctionName)].flatMap(([target, same]) => {
      const isSort = functions.find(target).name === 'sort';
      const pollers = isSort ? settings.pollers : 1;
      const slots = pLimit(isSort ? pollers : settings.concurrency);
      return same.flatMap((properties) =>
        range(pollers).map(() => new Mapping(properties, { ...settings, pollers }, slots, host)),
      );
    });
    this.schedule = new Schedule(deployment, functions, settings.exchangeSeconds);
    if (!settings.stepwise) for (const mapping of this.mappings) void mapping.poll();
  }

  step(queueName: string, most?: number): Promise<number> {
    const mapping = this.mappings.find((candidate) => candidate.queueName === queueName);
    return mapping?.step(most) ?? Promise.resolve(0);
  }

  /** An exchange can end the warm-up and so refill the queues, which is why this takes rounds. */
  async drain({ delayed = false, signal }: DrainOptions = {}): Promise<void> {
    const wanted = (): boolean => !this.stopped && !signal?.aborted;
    let failures = 0;
    while (wanted()) {
      if (this.hasWork(delayed)) {
        if (this.settings.stepwise) for (const mapping of this.mappings) await mapping.step();
        await sleep(POLL_MILLISECONDS);
        continue;
      }
      const batches = this.batches();
      await this.schedule.settled();
      const error = (await this.schedule.fire()).find((outcome) => outcome.error)?.error;
      failures = error ? failures + 1 : 0;
      if (failures === EXCHANGE_ATTEMPTS) throw new WeirError(`The exchange fails: ${error}`);
      if (!error && !this.hasWork(delayed) && this.batches() === batches) return;
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([this.schedule, ...this.mappings].map((trigger) => trigger.stop()));
  }

  /** A message stays in flight until its invocation has ended, so this covers running functions. */
  private hasWork(delayed: boolean): boolean {
    const fed = new Set(this.mappings.map(({ queueName }) => queueName));
    return this.host.queues
      .depths()
      .some(
        (queue) =>
          fed.has(queue.name) && queue.ready + queue.inFlight + (delayed ? queue.delayed : 0) > 0,
      );
  }

  private batches(): number {
    return this.mappings.reduce((sum, { batches }) => sum + batches, 0);
  }
}
