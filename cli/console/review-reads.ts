/** What the review screen reads. */
import { LRUCache } from 'lru-cache';
import { editsInForce, type EditRecord, type Stack } from '../../lib/client/index.js';
import { viewLake } from '../../lib/client/lake.js';
import { estimatesFor, type Estimated } from '../../lib/client/review/estimates.js';
import { SensorHistory, type History } from '../../lib/client/review/history.js';
import { ReviewQueue, type Queue } from '../../lib/client/review/queue.js';

export const MOST_SLICES = 2000;
const MOST_EDITS = 200;

interface Query {
  readonly device: string;
  readonly variable: string;
  readonly from?: number;
  readonly to?: number;
}

/** Remembers what it has read of a few sensors and queues, at about 25 bytes for each value. */
export class ReviewReads {
  private readonly readers = new LRUCache<string, object>({ max: 8 });

  async history(stack: Stack, query: Query & { slices: number }): Promise<History> {
    return this.historyOf(stack, query).read(await viewLake(stack), query, query.slices);
  }

  async estimates(stack: Stack, query: Query): Promise<Estimated[]> {
    const view = await viewLake(stack);
    const shown = await this.historyOf(stack, query).read(view, query, 10 * MOST_SLICES);
    return estimatesFor(stack, view, query, shown);
  }

  async queue(stack: Stack, { device, variable, from, to }: Partial<Query>): Promise<Queue> {
    const queue = this.remembered(stack, [device], () => new ReviewQueue(device));
    return queue.read(await viewLake(stack), { variable, from, to });
  }

  private historyOf(stack: Stack, { device, variable }: Query): SensorHistory {
    return this.remembered(stack, [device, variable], () => new SensorHistory(device, variable));
  }

  private remembered<T extends object>({ config }: Stack, key: unknown[], make: () => T): T {
    const id = JSON.stringify([config.type, config.variables, ...key]);
    if (!this.readers.has(id)) this.readers.set(id, make());
    return this.readers.get(id) as T;
  }
}

export async function readEdits(stack: Stack, query: Query): Promise<EditRecord[]> {
  const all = await editsInForce(stack, { ...query, type: stack.config.type });
  return all.slice(0, MOST_EDITS);
}
