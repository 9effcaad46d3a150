import { decodeDelta, decodeSnapshot, encodeSnapshot, exchange } from '../gate/index.js';
import { timeOfKey, unpackJson } from '../aws/format.js';
import { METRICS } from '../aws/metrics.js';
import {
  commitSnapshot,
  readSnapshot,
  sweepSnapshots,
  type SnapshotChange,
  type SnapshotHead,
} from '../aws/snapshots.js';
import { deltaSpool, type DeltaFields } from '../aws/spool.js';
import type { Stack } from '../aws/stack.js';
import type { Key } from '../aws/table.js';
import type { Config } from '../config/config.js';
import { MINUTE } from '../time.js';
import type { Invocation } from './batch.js';
import { packOverview, unpackOverview, withNews, type News, type Overview } from './overview.js';
import { returnHeld, warmUp } from './warm-up.js';

/** What one round merges at most. A backlog takes several rounds, or several runs. */
const ROUND = { deltas: 2000, bytes: 48 * 1024 * 1024 };

/** Longer than any gate runs, and so than any retry of a delta's write can come after the first. */
const REWRITE_WINDOW = 2 * MINUTE;

type Waiting = DeltaFields & Key;

/** One scheduled run: merges the waiting deltas, and ends the warm-up when it is due. */
export async function runExchange(stack: Stack, invocation: Invocation): Promise<void> {
  let round: Round | undefined;
  do round = await mergeRound(stack, invocation);
  while (round?.more && invocation.hasTime());

  // A gate that read the head just before the warm-up ended can still hold a message, so every
  // run looks.
  let more = round?.head.model !== undefined;
  while (more) more = (await returnHeld(stack)) && invocation.hasTime();
  invocation.count(METRICS.exchanges, 1);
}

interface Round {
  readonly head: SnapshotHead;
  readonly more: boolean;
}

/**
 * The snapshot names the deltas that it has taken in, and they are deleted only afterwards. So a
 * rival exchange, or a crash at any point, merges no delta twice.
 *
 * @returns Nothing if a rival committed first; it has done this round's work.
 */
async function mergeRound(stack: Stack, invocation: Invocation): Promise<Round | undefined> {
  const { config, tables } = stack;
  const spool = deltaSpool(tables.state);
  const now = Date.now();
  const { head, ...blobs } = await readSnapshot(tables.state, () => ['model', 'overview']);
  const overview = unpackOverview(config, blobs.overview);

  const { listed, more } = await listRound(spool.list());
  const merged = new Set(overview.merged);
  const fresh = listed.filter(({ sk }) => !merged.has(sk));
  await spool.remove(listed.filter(({ sk }) => merged.has(sk)).map(({ sk }) => sk));

  const change: SnapshotChange = {
    exchangedAt: now,
    ...(blobs.model ? learn(config, blobs.model, fresh, invocation) : await warmUp(stack)),
  };
  if (fresh.length > 0) {
    const news = [
      ...readable(
        fresh.map((delta) => delta.news),
        unpackJson<News>,
        invocation,
      ),
    ];
    const period = { from: head.exchangedAt ?? timeOfKey(fresh[0].sk), to: now };
    const remembered = stillPossible(
      overview,
      now,
      more ? listed[listed.length - 1].sk : undefined,
    );
    change.overview = packOverview({
      ...withNews(config, overview, news, period),
      merged: [...remembered, ...fresh.map(({ sk }) => sk)],
    });
  }

  const committed = await commitSnapshot(tables.state, head, change);
  if (!committed) return undefined;
  await spool.remove(fresh.map(({ sk }) => sk));
  if (change.model ?? change.overview) await sweepSnapshots(tables.state, committed);
  return { head: committed, more };
}

async function listRound(
  waiting: AsyncIterable<Waiting>,
): Promise<{ listed: Waiting[]; more: boolean }> {
  const listed: Waiting[] = [];
  let bytes = 0;
  for await (const delta of waiting) {
    listed.push(delta);
    bytes += (delta.learned?.length ?? 0) + (delta.news?.length ?? 0);
    if (listed.length === ROUND.deltas || bytes >= ROUND.bytes) return { listed, more: true };
  }
  return { listed, more: false };
}

function learn(
  config: Config,
  model: Uint8Array,
  waiting: readonly Waiting[],
  invocation: Invocation,
): SnapshotChange {
  if (!waiting.some(({ learned }) => learned)) return {};
  const deltas = readable(
    waiting.map(({ learned }) => learned),
    decodeDelta,
    invocation,
  );
  return { model: encodeSnapshot(exchange(config, decodeSnapshot(model), deltas)) };
}

/** A delta holds only statistics, so losing a damaged one costs less than never getting past it. */
function* readable<T>(
  parts: readonly (Uint8Array | undefined)[],
  decode: (bytes: Uint8Array) => T,
  invocation: Invocation,
): Generator<T> {
  for (const bytes of parts) {
    try {
      if (bytes) yield decode(bytes);
    } catch (error) {
      invocation.warn('Dropping a delta that cannot be read', error);
    }
  }
}

/** The merged deltas that could yet turn up: too young to be final, or beyond what was listed. */
function stillPossible({ merged }: Overview, now: number, listedThrough?: string): string[] {
  return merged.filter(
    (id) =>
      now - timeOfKey(id) < REWRITE_WINDOW || (listedThrough !== undefined && id > listedThrough),
  );
}
