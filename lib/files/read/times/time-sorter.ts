import { deserialize, serialize } from 'node:v8';
import { chunks, mergeSorted } from '../../../collections.js';
import { ScratchFile } from '../input/scratch-file.js';

/** Items that are sorted in memory at once: some tens of megabytes of rows. */
const RUN_LENGTH = 50_000;
/** Items of each run that are in memory while the runs are merged. */
const BLOCK_LENGTH = 250;
/** A batch is cut here even within one time, as under a clock that has stopped. */
const LONGEST_BATCH = 100_000;
const USUAL_BATCH = 1000;

type Entry<T> = readonly [time: number, item: T];
type Block = readonly [start: number, end: number];

/** An external merge sort by time. Items must be plain data, and those of one time keep their order. */
export class TimeSorter<T> {
  private readonly scratch = new ScratchFile();
  private readonly runs: Block[][] = [];
  private held: Entry<T>[] = [];
  private latest = -Infinity;
  private added = 0;
  private given = 0;

  constructor(private readonly runLength = RUN_LENGTH) {}

  /** An item without a time stays behind the one that was added before it. */
  add(time: number | null, item: T): void {
    this.added++;
    this.latest = time ?? this.latest;
    if (this.held.push([this.latest, item]) >= this.runLength) this.spill();
  }

  /** Batches of groups, each group with the items of one time. It can be iterated again. */
  async *groups(): AsyncGenerator<T[][]> {
    let batch: T[][] = [];
    let length = 0;
    let previous: number | undefined;
    this.given = 0;
    for await (const [time, item] of this.entries()) {
      if (length >= (time === previous ? LONGEST_BATCH : USUAL_BATCH)) {
        yield batch;
        [batch, length] = [[], 0];
      }
      if (length++ === 0 || time !== previous) batch.push([]);
      batch[batch.length - 1].push(item);
      previous = time;
      this.given++;
    }
    if (length > 0) yield batch;
  }

  /** How far `groups` has come, from 0 to 1. */
  progress(): number {
    return this.given / (this.added || 1);
  }

  close(): void {
    this.scratch.close();
    this.held = [];
  }

  private entries(): Iterable<Entry<T>> | AsyncIterable<Entry<T>> {
    if (this.runs.length === 0) return this.held.sort(byTime);
    this.spill();
    return mergeSorted(
      this.runs.map((run) => this.entriesOf(run)),
      (a, b) => a[0] < b[0],
    );
  }

  private spill(): void {
    const blocks = chunks(this.held.sort(byTime), BLOCK_LENGTH);
    this.runs.push(
      blocks.map((block) => [this.scratch.append(serialize(block)), this.scratch.size]),
    );
    this.held = [];
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- `mergeSorted` takes only async sources.
  private async *entriesOf(run: readonly Block[]): AsyncGenerator<Entry<T>> {
    for (const block of run) yield* deserialize(this.scratch.read(...block)) as Entry<T>[];
  }
}

function byTime<T>([a]: Entry<T>, [b]: Entry<T>): number {
  return a === b ? 0 : a - b;
}
