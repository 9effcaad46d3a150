import { decodeSnapshot, Gate } from '../gate/index.js';
import { readSnapshot, type SnapshotHead } from '../aws/snapshots.js';
import type { Stack } from '../aws/stack.js';

export interface Model {
  readonly head: SnapshotHead;
  /** Absent during the warm-up. */
  readonly gate?: Gate;
}

/** Each call reads the snapshot's small head. The model is fetched and factorised only when it changes. */
export function modelReader({ config, tables }: Stack): () => Promise<Model> {
  let cached: Model | undefined;
  return async () => {
    const known = cached;
    const { head, model } = await readSnapshot(tables.state, (latest) =>
      latest.model === known?.head.model ? [] : ['model'],
    );
    const unchanged = head.model === known?.head.model;
    cached = {
      head,
      gate: unchanged ? known?.gate : model && new Gate(config, decodeSnapshot(model)),
    };
    return cached;
  };
}
