import { WeirError } from '../../errors.js';
import { DamagedRecordError } from '../../formats/format.js';
import { isRejected, type Resolved } from '../../model/resolve.js';
import { backOff } from '../../retry.js';
import type { LakeFile } from './file.js';
import type { Lake } from './lake.js';
import { folders } from './paths.js';
import { readFile } from './read-file.js';
import { sealAll } from './seal.js';
import { openBatch } from './staging.js';
import { mayHaveDevice } from './summary.js';
import { tidy } from './tidy.js';
import { Transaction, type ChangeSender } from './transaction.js';
import { LakeView } from './view.js';

/** A commit takes about this many rows, so that it seldom loses to a seal. */
const ROWS_PER_COMMIT = 200_000;
const MOST_LOSSES = 20;

export interface ErasedRows {
  readings: number;
  /** Rejected readings, and withheld values. */
  quarantined: number;
}

/**
 * Rewrites every file that has a device's rows, without them. It then deletes all replaced files at
 * once, with their older versions, so a query that is running may fail. It can be repeated.
 */
export async function eraseRows(
  lake: Lake,
  device: string,
  send: ChangeSender,
): Promise<ErasedRows> {
  // What is staged is sealed first, so that there is only one place to erase from.
  await sealAll(lake, send);
  await eraseDamaged(lake, device);
  const erased = { readings: 0, quarantined: 0 };
  const clean = new Set<string>();
  const mayHaveIt = ({ path, devices }: LakeFile): boolean =>
    !clean.has(path) && mayHaveDevice(devices, device);

  for (let losses = 0; losses < MOST_LOSSES;) {
    const view = await LakeView.openToWrite(lake);
    const transaction = new Transaction(view, send, (row) => row.device !== device);
    const unread = view.files.filter(mayHaveIt);
    const found: Resolved[][] = [];
    for (let rows = 0; unread.length > 0 && rows < ROWS_PER_COMMIT;) {
      const [file] = unread.splice(-1);
      const ofDevice = (await readFile(lake, file)).filter((row) => row.device === device);
      const written = ofDevice.length > 0 ? await transaction.replace([file]) : [file];
      for (const { path } of written) clean.add(path);
      found.push(view.resolve(ofDevice));
      rows += file.rows;
    }
    transaction.editCounts.erase(device);
    const table = await transaction.commit(true);
    if (!table) {
      await backOff(losses++);
      continue;
    }
    for (const resolved of found.flat()) count(erased, resolved);
    losses = 0;
    if (unread.length > 0) continue;

    await tidy(lake, table, -Infinity);
    for (const folder of Object.values(folders)) await lake.objects.purge(folder(lake.config));
    return erased;
  }
  throw new WeirError('Seals kept changing the lake, and the erasure is not complete. Try again.');
}

/** No row can be taken out of a batch that cannot be read, so one that may have the device goes whole. */
async function eraseDamaged({ config, objects }: Lake, device: string): Promise<void> {
  for await (const path of objects.list(folders.damaged(config))) {
    try {
      if (!mayHaveDevice(openBatch(path, await objects.get(path)).devices, device)) continue;
    } catch (error) {
      if (!(error instanceof DamagedRecordError)) throw error;
    }
    await objects.remove([path]);
  }
}

function count(erased: ErasedRows, resolved: Resolved): void {
  erased.readings += Number(!isRejected(resolved));
  erased.quarantined += isRejected(resolved)
    ? 1
    : resolved.marks.filter((mark) => mark.withheld).length;
}
