import { LRUCache } from 'lru-cache';

/** Gives every tab that asks the same question the same answer, so more tabs cost no more reads. */
export class SharedReads {
  private readonly reads = new LRUCache<string, { result: Promise<unknown>; staleAt: number }>({
    max: 64,
  });

  /** @param lifetime How long an answer, or a failure, is good for, in milliseconds. */
  constructor(private readonly lifetime: number) {}

  get(key: string, read: () => Promise<unknown>): Promise<unknown> {
    const known = this.reads.get(key);
    if (known && Date.now() < known.staleAt) return known.result;
    const started = { result: read(), staleAt: Infinity };
    this.reads.set(key, started);
    return started.result.finally(() => (started.staleAt = Date.now() + this.lifetime));
  }

  clear(): void {
    this.reads.clear();
  }
}
