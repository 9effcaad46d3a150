const MAX_READS = 64;

interface Read {
  readonly result: Promise<unknown>;
  staleAt: number;
}

/** Gives every tab that asks the same question the same answer, so more tabs cost no more reads. */
export class SharedReads {
  private readonly reads = new Map<string, Read>();

  /** @param lifetime How long an answer, or a failure, is good for, in milliseconds. */
  constructor(private readonly lifetime: number) {}

  get<Result>(key: string, read: () => Promise<Result>): Promise<Result> {
    const known = this.reads.get(key);
    if (known && Date.now() < known.staleAt) return known.result as Promise<Result>;

    const result = read().finally(() => (started.staleAt = Date.now() + this.lifetime));
    const started: Read = { result, staleAt: Infinity };
    this.reads.delete(key);
    this.reads.set(key, started);
    const [oldest] = this.reads.keys();
    if (this.reads.size > MAX_READS) this.reads.delete(oldest);
    return result;
  }

  /** Runs an action, after which no earlier answer is given again. */
  changing<Result>(action: Promise<Result>): Promise<Result> {
    return action.finally(() => this.reads.clear());
  }
}
