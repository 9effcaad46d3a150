import { viewOf, type Stack } from '../aws/stack.js';
import { take } from '../collections.js';
import type { Variable } from '../config/variables.js';
import { readingsOf, type StoredReading } from '../domain/block.js';
import { marksValues } from '../domain/mark.js';
import { hasTags, type Tags } from '../domain/tags.js';
import type { PendingDelta } from '../storage/interfaces.js';
import { emptyOverview, everyVariable } from '../tally/overview.js';
import { Tally, type Outcome } from '../tally/tally.js';

export interface ReadingsFilter {
  /** The device type. Default: the one that the stack is a view of. */
  readonly type?: string;
  /** Default: every partition, removed ones too. */
  readonly partitions?: readonly string[];
  readonly device?: string;
  /** Each of these must be among a reading's tags. */
  readonly tags?: Tags;
  /** The first time to include, in milliseconds since 1970. */
  readonly from?: number;
  /** The first time to leave out. */
  readonly to?: number;
}

/** Sorting the buffer for every block would cost more than reading it. */
const SORT_AFTER = 2000;

/** Stored readings in time order. A range is read by key, not by scanning the table. */
export async function* readings(
  stack: Stack,
  filter: ReadingsFilter = {},
): AsyncGenerator<StoredReading> {
  const { device, from = -Infinity, to = Infinity } = filter;
  const view = viewOf(stack, filter);
  const partitions = [...new Set(filter.partitions ?? (await storedSchema(view)).partitions)];
  const isWanted = ({ time, tags }: StoredReading): boolean =>
    time >= from && time < to && hasTags(tags, filter.tags);
  const byTime = (a: StoredReading, b: StoredReading): number => a.time - b.time;

  // Blocks come in the order of their first times, so what is older than a new block is final.
  let buffer: StoredReading[] = [];
  let sortAt = SORT_AFTER;
  for await (const block of view.blocks.query({ partitions, device, from, to })) {
    if (buffer.length >= sortAt) {
      const start = block.readings[0].time;
      yield* buffer.sort(byTime).filter(({ time }) => time <= start);
      buffer = buffer.filter(({ time }) => time > start);
      sortAt = 2 * buffer.length + SORT_AFTER;
    }
    buffer.push(...readingsOf(block).filter(isWanted));
  }
  yield* buffer.sort(byTime);
}

export interface StoredSchema {
  readonly partitions: string[];
  readonly variables: Variable[];
  /** The names of the tags, as of the last exchange. */
  readonly tags: readonly string[];
  /** Whether values can have marks. */
  readonly hasMarks: boolean;
}

/** The configured partitions and variables, then the removed ones that the tables may still hold. */
export async function storedSchema({ config, snapshots }: Stack): Promise<StoredSchema> {
  const { overview } = await snapshots.read(() => ['overview']);
  const { tally, variables, tags, hasMarks } = overview ?? emptyOverview(config);
  const configured = config.partitions.map(({ name }) => name);
  return {
    partitions: [...new Set([...configured, ...tally.partitions.map(([name]) => name)])],
    variables: everyVariable(config, variables),
    tags,
    hasMarks: hasMarks || marksValues(config),
  };
}

/** The most deltas that are searched for the names of new tags. */
const WAITING_DELTAS = 2000;

/** Like `storedSchema`, with the tags that have come since the last exchange too, sorted by name. */
export async function exportSchema(stack: Stack): Promise<StoredSchema> {
  // The deltas are read first, because an exchange deletes them after it has written the overview.
  const waiting = await take(stack.deltas.list(), WAITING_DELTAS);
  const schema = await storedSchema(stack);
  return { ...schema, tags: [...new Set([...schema.tags, ...waiting.flatMap(tagsOf)])].sort() };
}

function tagsOf(delta: PendingDelta): readonly string[] {
  try {
    return delta.update()?.tags ?? [];
  } catch {
    // The exchange reports a damaged delta, and drops it.
    return [];
  }
}

/** Counts what the tables hold by reading all of it, where `status` gives the running statistics. */
export async function recount(stack: Stack): Promise<Outcome> {
  const { config } = stack;
  const tally = new Tally(config);
  for await (const block of stack.blocks.query(await storedSchema(stack))) {
    const columns = config.variables.map(({ name }) => block.variables.indexOf(name));
    for (const { score, flag, values, marks } of block.readings) {
      const { reason = null, detail = null } = flag ?? {};
      const verdict = {
        verdict: 'accepted',
        partition: block.partition,
        score,
        reason,
        detail,
      } as const;
      tally.add(
        verdict,
        columns.map((column) => values[column] ?? null),
        marks,
      );
    }
  }
  for await (const entry of stack.quarantine.query()) {
    if (entry.kind === 'reading' && !entry.release?.done) tally.add({ ...entry, partition: null });
  }
  return tally.outcome();
}
