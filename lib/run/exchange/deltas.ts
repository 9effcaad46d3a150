/**
 * Reads the two parts of each delta. A damaged part is dropped: it holds only statistics, so losing
 * it costs less than never getting past it. A newer release's delta is left for that release.
 */
import type { PendingDelta } from '../../aws/deltas.js';
import type { Config } from '../../config/config.js';
import { NewerRecordError } from '../../formats/format.js';
import { exchange, type Delta } from '../../engine/gate/index.js';
import { decodeDelta, decodeSnapshot, encodeSnapshot } from '../../formats/model/index.js';
import type { OverviewUpdate } from '../../model/tally/overview.js';
import type { Invocation } from '../batch.js';

const DROPPING = 'Dropping a delta that cannot be read';

/** @returns The new model if there was anything to learn, and the deltas that may be deleted. */
export function learn(
  config: Config,
  model: Uint8Array,
  pending: readonly PendingDelta[],
  invocation: Invocation,
): { model?: Uint8Array; taken: readonly PendingDelta[] } {
  if (!pending.some(({ learned }) => learned)) return { taken: pending };
  const newer = new Set<PendingDelta>();

  // One at a time, since a decoded delta is many times the size of its bytes.
  function* decoded(): Generator<Delta> {
    for (const delta of pending) {
      try {
        if (delta.learned) yield decodeDelta(delta.learned);
      } catch (error) {
        if (error instanceof NewerRecordError) newer.add(delta);
        else invocation.warn(DROPPING, error);
      }
    }
  }
  const next = encodeSnapshot(exchange(config, decodeSnapshot(model), decoded()));
  return { model: next, taken: pending.filter((delta) => !newer.has(delta)) };
}

export function updatesOf(
  deltas: readonly PendingDelta[],
  invocation: Invocation,
): OverviewUpdate[] {
  return deltas.flatMap((delta) => {
    try {
      return delta.update() ?? [];
    } catch (error) {
      invocation.warn(DROPPING, error);
      return [];
    }
  });
}
