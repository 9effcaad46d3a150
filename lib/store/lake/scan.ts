/** Reads the lake's rows, sealed or not, as they now stand. */
import TinyQueue from 'tinyqueue';
import { ExternalSort } from '../../ingest/files/external-sort.js';
import { isQuarantined, isRejected, type Resolved } from '../../model/resolve.js';
import { inTimeOrder, type Row } from '../../model/row.js';
import { columnSets } from './columns.js';
import type { LakeFile } from './file.js';
import {
  EVERYTHING,
  is,
  matches,
  mayMatch,
  type Filter,
  type Known,
  type Skipping,
} from './filter.js';
import { openFile } from './read-file.js';
import { mayHaveDevice, type Extent, type Summary } from './summary.js';
import { unsealed } from './unsealed.js';
import { isFile, type LakeView } from './view.js';

/** Rows wait for every row group that overlaps theirs. Beyond this many cells they wait on disk. */
const WAITING_CELLS = 1_500_000;
/** What a row takes in memory besides its values, in cells. */
const OWN_CELLS = 12;

export interface Selection {
  readonly device?: string;
  readonly filter?: Filter;
  /** Default: the accepted readings. */
  readonly of?: 'all' | 'quarantined';
  /** Is told how much of the lake is read and how much is skipped. */
  readonly skipping?: Skipping;
}

/** An order of rows. It sorts by `rank` first, and no row of an extent ranks before its `start`. */
export interface Order {
  rank(row: Row): number;
  start(extent: Extent): number;
  compare(a: Row, b: Row): number;
}

export const OLDEST_FIRST: Order = {
  rank: ({ time }) => time,
  start: ({ times }) => times[0],
  compare: inTimeOrder,
};

export const NEWEST_FIRST: Order = {
  rank: ({ time }) => -time,
  start: ({ times }) => -times[1],
  compare: (a, b) => inTimeOrder(b, a),
};

export const LAST_RECEIVED_FIRST: Order = {
  rank: ({ receivedAt }) => -receivedAt,
  start: ({ received }) => -received[1],
  compare: (a, b) => b.receivedAt - a.receivedAt || inTimeOrder(b, a),
};

/** A file, a row group or the staged rows. Opening it gives rows, or smaller parts. */
interface Part {
  readonly start: number;
  open(): Promise<unknown>;
}

/**
 * The selected rows in today's types and units. A part is opened only when the order reaches it, so
 * a caller that stops early has read little.
 */
export async function* scan(
  view: LakeView,
  selection: Selection,
  order = OLDEST_FIRST,
): AsyncGenerator<Resolved> {
  const { files, staged, isNeeded, isSelected } = select(view, selection);
  const waiting = new ExternalSort<Resolved>(
    (a, b) => order.compare(a.row, b.row),
    WAITING_CELLS,
    () => OWN_CELLS + view.schema.variables.length,
  );
  const isOwn = ({ device }: Row): boolean => device === (selection.device ?? device);
  const add = (rows: readonly Row[]): void => {
    for (const resolved of view.resolve(rows.filter(isOwn))) {
      const shown = view.schema.show(resolved);
      if (isSelected(shown)) waiting.add(shown);
    }
  };

  const parts = new TinyQueue<Part>([], (a, b) => a.start - b.start);
  const openGroups = async (file: LakeFile): Promise<void> => {
    for (const group of await openFile(view.lake, file, (part) => isNeeded(file, part))) {
      parts.push({ start: order.start(group), open: () => group.read().then(add) });
    }
  };
  for (const file of files) parts.push({ start: order.start(file), open: () => openGroups(file) });
  try {
    for await (const some of unsealed(view, staged, isOwn)) for (const { rows } of some) add(rows);
    for (let part = parts.pop(); part; part = parts.pop()) {
      const { start } = part;
      yield* waiting.takeWhile(({ row }) => order.rank(row) < start);
      await part.open();
    }
    yield* waiting.takeWhile(() => true);
  } finally {
    waiting.clear();
  }
}

interface Selected extends Pick<LakeView, 'files' | 'staged'> {
  /** Whether some rows of a file, such as a row group, may have a selected one. */
  readonly isNeeded: (whole: Summary, part: Extent) => boolean;
  readonly isSelected: (shown: Resolved) => boolean;
}

/** The files and staged batches that may have a selected row. */
export function select(view: LakeView, selection: Selection): Selected {
  const { device, of, skipping } = selection;
  const filter = { all: [is('device', '=', device), selection.filter ?? EVERYTHING] };
  const columns = new Map(
    columnSets(view.schema).map((set) => [set.variable?.name, set.columns[0].name]),
  );
  const rangesIn =
    ({ ranges }: LakeFile): Known['rangeOf'] =>
    (field) => {
      const column = field === 'score' ? field : columns.get(field.variable);
      return column !== undefined && Object.hasOwn(ranges, column) ? ranges[column] : null;
    };

  const isNeeded = (whole: Summary, part: Extent): boolean => {
    const rangeOf = isFile(whole) && view.isCurrent(whole, Infinity) ? rangesIn(whole) : undefined;
    if (!mayMatch(filter, { ...part, partition: whole.partition, rangeOf })) return false;
    if (of !== 'quarantined' || view.isEdited(part, whole.editsThrough)) return true;
    return device === undefined
      ? part.quarantined?.length !== 0
      : mayHaveDevice(part.quarantined, device);
  };
  const counted = (whole: Summary): boolean => {
    const isRead = isNeeded(whole, whole);
    skipping?.count(isRead, { files: 1, rows: whole.rows });
    return isRead;
  };
  return {
    files: view.files.filter(counted),
    staged: view.staged.filter(counted),
    isNeeded,
    isSelected: (shown) =>
      (of === 'quarantined' ? isQuarantined(shown) : of === 'all' || !isRejected(shown)) &&
      matches(filter, shown),
  };
}
