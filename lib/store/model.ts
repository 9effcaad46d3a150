import type { Services } from '../aws/services.js';
import type { Config } from '../config/config.js';
import type { SnapshotHead } from '../model/snapshot-head.js';
import { Gate, type Snapshot } from '../engine/gate/index.js';
import { decodeSnapshot } from '../formats/model/index.js';
import { readSettings } from './settings.js';

export interface ModelInForce {
  readonly head: SnapshotHead;
  /** Absent during the warm-up. */
  readonly gate?: Gate;
  /** The configuration that `gate` judges by. */
  readonly config: Config;
}

/**
 * Each call reads the snapshot's small head and any new settings. The model is fetched and factorised
 * only when it changes.
 *
 * @param mayObserve Whether the gate only observes while an operator has switched the gates to that.
 */
export function modelReader(
  services: Pick<Services, 'config' | 'snapshots' | 'annotations'>,
  mayObserve = false,
): () => Promise<ModelInForce> {
  let cached: (ModelInForce & { snapshot?: Snapshot; set: Config; observes: boolean }) | undefined;
  return async () => {
    const known = cached;
    const [{ head, model }, { config: set }] = await Promise.all([
      services.snapshots.read(({ model: id }) => (id === known?.head.model ? [] : ['model'])),
      readSettings(services),
    ]);
    const observes = mayObserve && Date.now() < (head.observeUntil ?? 0);
    if (!model && known?.set === set && known.observes === observes) return { ...known, head };

    const snapshot = model ? decodeSnapshot(model) : known?.snapshot;
    const config = observes ? { ...set, gate: { ...set.gate, observeOnly: true } } : set;
    const gate = snapshot && new Gate(config, snapshot);
    return (cached = { head, gate, config, snapshot, set, observes });
  };
}
