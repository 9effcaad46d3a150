/** One change to a table. It writes new files, and its commit puts them in the place of old ones. */
import { randomBytes } from 'node:crypto';
import { EditCounts } from '../../model/edit-counts.js';
import type { Edits } from '../../model/edits.js';
import { resolve, withHindsight, type Resolved } from '../../model/resolve.js';
import type { Row } from '../../model/row.js';
import { changesSince, type OutgoingReading } from '../../model/stored-reading.js';
import { slug } from '../../names.js';
import { metadataOf } from './actions.js';
import { columnSets } from './columns.js';
import { spreadOf, type Splitter } from './extremes.js';
import type { LakeFile } from './file.js';
import { commit, neededPaths, type Table } from './log.js';
import { folders, versionName } from './paths.js';
import { readFile } from './read-file.js';
import { rangeOf, type Range, type Summary } from './summary.js';
import { isFile, latestTable, remember, type LakeView } from './view.js';
import { encodeFile } from './write-file.js';

/** Passes on the values that edits have changed, at least once. All are of one partition. */
export type ChangeSender = (changes: readonly OutgoingReading[]) => Promise<void>;

/** Rows, and the file or the staged batch that they come from. */
export interface SourcedRows {
  readonly source: Summary;
  readonly rows: readonly Row[];
}

export class Transaction {
  readonly editCounts: EditCounts;
  private readonly added: LakeFile[] = [];
  private readonly removed = new Set<LakeFile>();

  /** @param isKept Leaves rows out of the files that are written. */
  constructor(
    readonly view: LakeView,
    private readonly send: ChangeSender,
    private readonly isKept: (row: Row) => boolean = () => true,
  ) {
    this.editCounts = new EditCounts(view.table.editCounts);
  }

  /** The files from before that have not been replaced. */
  get untouched(): LakeFile[] {
    return this.view.files.filter((file) => !this.removed.has(file));
  }

  /** Puts new files in the place of `files`, with their rows and the `staged` ones as they now stand. @returns The new files. */
  async replace(
    files: readonly LakeFile[],
    staged: readonly SourcedRows[] = [],
    split: Splitter = (rows) => [rows],
  ): Promise<LakeFile[]> {
    const { lake, schema, edits, table } = this.view;
    const sourced = [...staged];
    for (const file of files) sourced.push({ source: file, rows: await readFile(lake, file) });
    const rows: Resolved[][] = [];
    for (const some of sourced) rows.push(await this.bringUpToDate(some));
    for (const file of files) this.removed.add(file);

    // Hindsight annotations are deleted later, so their findings are written into the rows.
    const folded = rows.flat().map((resolved) => {
      const row = withHindsight(resolved.row, edits);
      return row === resolved.row ? resolved : { ...resolved, row };
    });
    // Files are ordered by this. Those that share it stay in the order in which they were written.
    const received = rangeOf(folded.map(({ row }) => row.receivedAt)) as Range;
    const first = this.added.length;
    for (const part of split(folded).filter(({ length }) => length > 0)) {
      const { bytes, file } = await encodeFile(schema, part, edits.through);
      const name = `${versionName(table.version + 1)}-${randomBytes(6).toString('hex')}.parquet`;
      const path = `${slug(file.partition)}/${name}`;
      await lake.objects.put(folders.table(lake.config) + path, bytes);
      this.added.push({ ...file, path, received, spread: spreadOf(part) });
    }
    return this.added.slice(first);
  }

  /**
   * @param evenIfEmpty Without it, a transaction that changes nothing makes no version.
   * @returns The table as it then is, or undefined if another writer got in first.
   */
  async commit(evenIfEmpty = false): Promise<Table | undefined> {
    const { view, added } = this;
    const { lake, table, schema } = view;
    // While any file has a column in an earlier type or unit, the table has no such column.
    const outdated = new Set(this.untouched.flatMap((file) => view.outdatedColumns(file)));
    const sets = columnSets(schema).filter(({ columns }) => !outdated.has(columns[0].name));
    const metadata = metadataOf(sets, table.metadata);
    const isSame = metadata.schemaString === table.metadata?.schemaString;
    if (isSame && added.length + this.removed.size === 0 && !evenIfEmpty) return table;

    const change = {
      metadata,
      added,
      removed: [...this.removed],
      editCounts: this.editCounts.all(),
    };
    const committed = await commit(lake, table, change);
    if (committed) remember(lake, committed);
    else await this.discard();
    return committed;
  }

  /** Deletes the files of a commit that lost. The winner may be an erasure, and they may have what it erased. */
  private async discard(): Promise<void> {
    const { lake } = this.view;
    const kept = neededPaths(await latestTable(lake));
    const unused = this.added.filter(({ path }) => !kept.has(path));
    await lake.objects.remove(unused.map(({ path }) => folders.table(lake.config) + path));
  }

  /** Changes are sent before the commit, so that a crash repeats them and never loses them. */
  private async bringUpToDate({ source, rows }: SourcedRows): Promise<Resolved[]> {
    const { view } = this;
    const resolved = view.resolve(rows.filter(this.isKept));
    countEdits(view, source, resolved, this.editCounts);
    if (view.isEdited(source, source.editsThrough)) {
      const edited = resolved.filter(({ row }) =>
        view.edits.isEditedAfter(source.editsThrough, row),
      );
      await this.send(edited.flatMap((row) => changesSince(source.editsThrough, row, view.edits)));
    }
    return resolved;
  }
}

/** Adds to `counts` what edits have changed of some rows, and the table has not counted yet. */
export function countEdits(
  view: LakeView,
  source: Summary,
  resolved: readonly Resolved[],
  counts: EditCounts,
): void {
  const counted = countedThrough(source);
  if (!view.isEdited(source, counted)) return;
  const before = view.edits.upTo(counted);
  for (const now of resolved) {
    if (!view.edits.isEditedAfter(counted, now.row)) continue;
    counts.move(asCounted(resolve(now.row, before), before), asCounted(now, view.edits));
  }
}

/** An unreadable message's rows are not counted before its release. Once that is undone, they count as rejected. */
export function asCounted(resolved: Resolved, edits: Edits): Resolved {
  const { row, objection } = resolved;
  if (!objection?.wasUnreadable || edits.lastAbout(row, 'undo') === 0) return resolved;
  return { ...resolved, objection: { ...objection, wasUnreadable: false } };
}

/** The last annotation that the table's counts include for these rows. For staged rows they include none. */
export function countedThrough(source: Summary): number {
  return isFile(source) ? source.editsThrough : 0;
}
