/** The lake at one moment: the table's files, the rows that are staged, and the edits. */
import { pMapIterable } from 'p-map';
import { take } from '../../collections.js';
import { DamagedRecordError } from '../../formats/format.js';
import { EVERY_DEVICE, overlaps } from '../../model/annotation.js';
import type { Edits } from '../../model/edits.js';
import { expiryOf, resolve, type Resolved } from '../../model/resolve.js';
import type { Row } from '../../model/row.js';
import { columnSets, meaningsOf } from './columns.js';
import type { LakeFile } from './file.js';
import type { Lake } from './lake.js';
import { getIfPresent, type Objects } from '../../aws/objects.js';
import { readTable, type Table } from './log.js';
import { folders } from './paths.js';
import { Schema } from './schema.js';
import { openBatch, type StagedBatch } from './staging.js';
import { mayHaveDevice, type Extent, type Summary } from './summary.js';

const FETCHES = { concurrency: 16 };

const ALL = { batches: Infinity, rows: Infinity };
const NONE = { batches: 0, rows: 0 };

/** Nothing in the lake is ever altered, so a process that looks again fetches only what is new. */
interface Remembered {
  table?: Table;
  staged: ReadonlyMap<string, StagedBatch>;
}

const remembered = new WeakMap<Objects, Map<string, Remembered>>();

export class LakeView {
  readonly now = Date.now();
  /** In the order in which their rows arrived. */
  readonly files: readonly LakeFile[];
  /** Oldest first. They can repeat each other's rows, and those of files. */
  readonly staged: readonly StagedBatch[];
  /** The paths of staged objects that no release can read. */
  readonly damaged: readonly string[];
  readonly schema: Schema;
  private readonly meanings: LakeFile['meanings'];

  private constructor(
    readonly lake: Lake,
    readonly table: Table,
    { staged, damaged }: Pick<LakeView, 'staged' | 'damaged'>,
    readonly edits: Edits,
  ) {
    [this.staged, this.damaged] = [staged, damaged];
    this.files = [...table.files.values()].sort((a, b) => a.received[1] - b.received[1]);
    this.schema = new Schema(lake.config, lake.converter, [...this.files, ...staged]);
    this.meanings = meaningsOf(columnSets(this.schema));
  }

  /**
   * A seal commits a batch's rows before it deletes the batch, and knows no edit that is not stored.
   * So reading in this order misses nothing, whatever a seal does meanwhile.
   */
  static async open(lake: Lake): Promise<LakeView> {
    const batches = await readStaged(lake, ALL);
    return new LakeView(lake, await latestTable(lake), batches, await lake.readEdits());
  }

  /**
   * A writer reads the table first. If a batch that it reads is sealed and erased meanwhile, its
   * commit then fails, and cannot bring the rows back.
   *
   * @param most Takes only the oldest staged batches, until it has this many or this many rows.
   */
  static async openToWrite(lake: Lake, most = NONE): Promise<LakeView> {
    const table = await latestTable(lake);
    return new LakeView(lake, table, await readStaged(lake, most), await lake.readEdits());
  }

  /** Leaves out the rows that have expired. */
  resolve(rows: readonly Row[]): Resolved[] {
    return rows.map((row) => resolve(row, this.edits)).filter((row) => expiryOf(row) > this.now);
  }

  /** Whether an annotation after the sequence `known` may concern any of these rows. */
  isEdited({ times, devices }: Extent, known: number): boolean {
    return this.edits
      .after(known)
      .some(
        (annotation) =>
          overlaps(annotation, ...times) &&
          (annotation.device === EVERY_DEVICE || mayHaveDevice(devices, annotation.device)),
      );
  }

  /** The names of the columns that mean something else in a file than they would in a new one. */
  outdatedColumns({ meanings }: LakeFile): string[] {
    return Object.keys(meanings).filter((name) => meanings[name] !== this.meanings[name]);
  }

  /** Whether a file's columns hold what Weir would read from it. @param grace For rows that have expired. */
  isCurrent(file: LakeFile, grace = 0): boolean {
    return (
      !this.isEdited(file, file.editsThrough) &&
      this.outdatedColumns(file).length === 0 &&
      (file.expiresAt ?? Infinity) + grace > this.now
    );
  }
}

/** A writer records the version that it has just made, so that this process need not read it back. */
export function remember(lake: Lake, table: Table): void {
  memoryOf(lake).table = table;
}

export async function latestTable(lake: Lake): Promise<Table> {
  const memory = memoryOf(lake);
  return (memory.table = await readTable(lake, memory.table));
}

export function isFile(part: Summary): part is LakeFile {
  return 'meanings' in part;
}

function memoryOf({ objects, config: { type } }: Lake): Remembered {
  const types = remembered.get(objects) ?? new Map<string, Remembered>();
  const memory = types.get(type) ?? { staged: new Map() };
  remembered.set(objects, types.set(type, memory));
  return memory;
}

async function readStaged(
  lake: Lake,
  most: typeof ALL,
): Promise<Pick<LakeView, 'staged' | 'damaged'>> {
  const [{ config, objects }, memory] = [lake, memoryOf(lake)];
  const staged: StagedBatch[] = [];
  const damaged: string[] = [];
  const fetch = async (path: string): Promise<StagedBatch | undefined> => {
    const bytes = await getIfPresent(objects, path);
    try {
      return bytes && openBatch(path, bytes);
    } catch (error) {
      if (!(error instanceof DamagedRecordError)) throw error;
      return void damaged.push(path);
    }
  };
  const paths =
    most.batches > 0 ? await take(objects.list(folders.staged(config)), most.batches) : [];
  const batches = pMapIterable(
    paths,
    async (path) => memory.staged.get(path) ?? fetch(path),
    FETCHES,
  );
  let rows = 0;
  for await (const batch of batches) {
    if (batch) staged.push(batch);
    if ((rows += batch?.rows ?? 0) >= most.rows) break;
  }
  memory.staged = new Map(staged.map((batch) => [batch.path, batch]));
  return { staged, damaged: [...damaged] };
}
