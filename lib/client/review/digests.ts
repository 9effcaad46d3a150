import type { Resolved } from '../../model/resolve.js';
import type { Row } from '../../model/row.js';
import type { Filter } from '../../store/lake/filter.js';
import { openFile, type OpenGroup } from '../../store/lake/read-file.js';
import { select } from '../../store/lake/scan.js';
import { unsealed } from '../../store/lake/unsealed.js';
import type { LakeView } from '../../store/lake/view.js';

/**
 * Remembers something small about each of the lake's row groups. Files never change, so a second look
 * reads only the groups that are new, or that an edit has touched.
 */
export class Digests<T> {
  private readonly groups = new Map<string, OpenGroup[]>();
  private readonly digests = new WeakMap<
    OpenGroup,
    { readonly editsThrough: number; readonly digest: Promise<T> }
  >();

  /** @param digest Is given rows in no particular order, with rejected ones. */
  constructor(
    private readonly digest: (rows: readonly Resolved[]) => T,
    private readonly device?: string,
  ) {}

  /** The digests that may have a row that matches: first of the staged rows, and then of the latest files. */
  async *read(view: LakeView, filter: Filter): AsyncGenerator<T> {
    const { device } = this;
    const { files, staged, isNeeded } = select(view, { device, filter, of: 'all' });
    const isWanted = (row: Row): boolean => row.device === (device ?? row.device);
    const digestOf = (rows: readonly Row[]): T =>
      this.digest(view.resolve(rows.filter(isWanted)).map((row) => view.schema.show(row)));
    for (const path of this.groups.keys())
      if (!view.table.files.has(path)) this.groups.delete(path);

    for await (const some of unsealed(view, staged, isWanted))
      yield digestOf(some.flatMap(({ rows }) => rows));
    for (const file of files.toSorted((a, b) => b.times[1] - a.times[1])) {
      const opened = this.groups.get(file.path) ?? (await openFile(view.lake, file));
      const groups = this.groups.get(file.path) ?? opened;
      this.groups.set(file.path, groups);
      for (const group of groups.filter((group) => isNeeded(file, group))) {
        let known = this.digests.get(group);
        if (!known || view.isEdited(group, known.editsThrough))
          known = { editsThrough: view.edits.through, digest: group.read().then(digestOf) };
        this.digests.set(group, known);
        // Requests that overlap share one read, and a failure is not remembered.
        yield await known.digest.catch((error: unknown) => {
          this.digests.delete(group);
          throw error;
        });
      }
    }
  }
}
