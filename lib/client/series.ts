import { blockKey } from '../aws/readings.js';
import type { Stack } from '../aws/stack.js';
import type { Key } from '../aws/table.js';
import { groupBy } from '../collections.js';
import { cutBlocks, readingsOf } from '../domain/block.js';
import type { LedgerEntry } from '../domain/ledger.js';
import type { Quarantined } from '../domain/quarantined.js';
import type { Value, Verdict } from '../domain/reading.js';
import { quarantineId } from '../storage/keys.js';

const LEDGER_PAGES = 10;
const MAX_POINTS = 600;

export interface SeriesPoint {
  readonly time: number;
  readonly verdict: Verdict['verdict'];
  readonly partition: string | null;
  /** Why it was refused, or flagged in observe-only mode. */
  readonly detail: string | null;
  /** Empty for an invalid reading. */
  readonly values: Record<string, Value>;
}

/**
 * A device's latest readings, refused ones too, in time order. Its ledger says where each one went,
 * so this reads a bounded amount however large the fleet is.
 */
export async function deviceSeries(stack: Stack, device: string): Promise<SeriesPoint[]> {
  const ledger = await stack.ledgers.read({ device });
  const listed = await stack.ledgers.latest(ledger, LEDGER_PAGES);
  // An entry can be both in the head and in a page.
  const entries = [...new Map(listed.map((e) => [quarantineId(e.source, e.index), e])).values()];
  const since = entries.map(({ time }) => time).sort((a, b) => b - a)[MAX_POINTS - 1] ?? -Infinity;

  const refusals = entries.filter(({ verdict, time }) => !verdict.partition && time >= since);
  const [blocks, refused] = await Promise.all([
    stack.blocks.get(blockKeys(device, entries, since)),
    stack.quarantine.get(refusals.map(({ source, index }) => quarantineId(source, index))),
  ]);
  const stored = blocks.flatMap(readingsOf).map(({ time, partition, flag, values }) => ({
    ...{ time, verdict: 'accepted' as const, partition, detail: flag, values },
  }));
  return [...stored, ...refused.map(toPoint)].sort((a, b) => a.time - b.time).slice(-MAX_POINTS);
}

function blockKeys(device: string, entries: readonly LedgerEntry[], since: number): Key[] {
  const origins = groupBy(entries, ({ source, verdict }) => `${source}#${verdict.partition ?? ''}`);
  return [...origins.values()].flatMap((group) => {
    const [{ source, verdict }] = group;
    const { partition } = verdict;
    if (partition === null) return [];
    return cutBlocks(group).flatMap((run, ordinal) =>
      run[run.length - 1].time < since ? [] : blockKey({ source, partition, device }, run, ordinal),
    );
  });
}

function toPoint({ time, verdict, detail, values = {}, release }: Quarantined): SeriesPoint {
  return release?.done
    ? { time, verdict: 'accepted', partition: release.verdicts[0].partition, detail: null, values }
    : { time, verdict, partition: null, detail, values };
}
