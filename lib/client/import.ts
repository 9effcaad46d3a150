import { openWholeLake } from '../store/lake/open.js';
import { viewOf, type Stack } from '../store/stack.js';
import { isReading, type Reading, type Unreadable } from '../model/reading.js';
import { Import, type Imported } from '../run/import.js';
import { installedModel } from '../store/taught.js';
import { repeatMarker } from './repeats.js';
import { withSettings } from './settings.js';

type Batch = readonly (Reading | Unreadable)[];

/**
 * Judges history and stores it, with no message to anybody. Each reading is stored once, however often
 * it is imported or sent, so an import that was interrupted is finished by repeating it.
 *
 * @param batches Each device's readings in time order.
 */
export async function importReadings(
  stack: Stack,
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  options: { readonly type?: string; readonly onProgress?: (rows: number) => void } = {},
): Promise<Imported> {
  const view = await withSettings(viewOf(stack, options));
  const { model } = await view.snapshots.read(() => ['model']);
  const taught = installedModel(await view.annotations.read(view.config.type));
  const history = new Import(view, await openWholeLake(view), model, taught?.model);
  const markRepeat = repeatMarker();
  let rows = 0;
  for await (const batch of batches) {
    await history.add(batch.map((row) => (isReading(row) ? markRepeat(row) : row)));
    options.onProgress?.((rows += batch.length));
  }
  return history.finish();
}
