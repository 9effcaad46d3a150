import type { Stack } from '../store/stack.js';
import type { Reading } from '../model/reading.js';
import { WeirError } from '../errors.js';
import { approveRegime, describeSnapshot, fit, type RegimeView } from '../engine/gate/index.js';
import { decodeSnapshot, encodeSnapshot } from '../formats/model/index.js';
import { readSettings } from '../store/settings.js';

/**
 * Fits the model to history, in time order, so that the stack needs no warm-up. The history is not
 * stored. Whatever is held goes through the gate at the next exchange.
 */
export async function seed(
  stack: Stack,
  history: readonly Reading[],
  { replace = false }: { replace?: boolean } = {},
): Promise<void> {
  if (history.length === 0) throw new WeirError('There are no readings to fit.');
  const fitted = encodeSnapshot(fit((await readSettings(stack)).config, history));
  await stack.snapshots.update(['model'], ({ model }) => {
    if (!model || replace) return { model: fitted, held: undefined };
    throw new WeirError('The stack has a snapshot already. Pass --replace to discard it.');
  });
}

/** Approves the new regime that `status` shows, and gives it back. */
export async function adopt({ config, snapshots }: Stack): Promise<RegimeView> {
  let regime = null as RegimeView | null;
  await snapshots.update(['model'], ({ model }) => {
    if (!model) throw new WeirError('The stack is still warming up, so there is nothing to adopt.');
    const current = decodeSnapshot(model);
    ({ regime } = describeSnapshot(config, current));
    return { model: encodeSnapshot(approveRegime(config, current)) };
  });
  // `approveRegime` has thrown unless there was one.
  return regime as RegimeView;
}
