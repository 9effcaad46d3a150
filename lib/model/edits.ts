import { groupBy } from '../collections.js';
import {
  EVERY_DEVICE,
  isEdit,
  overlaps,
  type Annotation,
  type AnnotationOf,
  type Edit,
} from './annotation.js';
import type { Row } from './row.js';

const NONE: readonly never[] = [];

type ByDevice<T> = ReadonlyMap<string | null, readonly T[]>;

function byDevice<T extends Annotation>(annotations: readonly T[]): ByDevice<T> {
  return groupBy(annotations, ({ device }) => device);
}

/** The annotations of one device type at one moment, and the edits that they leave in force. */
export class Edits {
  /** Oldest first. */
  readonly all: readonly Annotation[];
  /** The sequence of the last annotation, or 0. */
  readonly through: number;
  /** Oldest first, each with the end that its sensor's recovery gave it. */
  readonly inForce: readonly Edit[];
  /** The changes of settings that have not been undone, oldest first. */
  readonly settings: readonly AnnotationOf<'set'>[];
  /** Likewise the changes of the taught model, and its applications to history. */
  readonly models: readonly AnnotationOf<'model'>[];
  readonly applications: readonly AnnotationOf<'apply'>[];
  /** For each annotation that is undone, the undo's sequence. */
  readonly undoneBy = new Map<number, number>();
  /** For each flag whose sensor has recovered, when. */
  readonly ends = new Map<number, number>();
  private readonly byDevice: ByDevice<Edit>;
  private readonly allByDevice: ByDevice<Annotation>;
  private readonly hindsight: ByDevice<AnnotationOf<'hindsight'>>;
  private readonly applied: ByDevice<AnnotationOf<'taught'>>;
  private readonly earlier = new Map<number, Edits>();

  /** @param annotations Oldest first. */
  constructor(annotations: readonly Annotation[] = []) {
    const erased = new Set(
      annotations.flatMap((entry) => (entry.kind === 'erasure' ? entry.removes : [])),
    );
    const all = (this.all = annotations.filter(({ sequence }) => !erased.has(sequence)));
    this.through = all.at(-1)?.sequence ?? 0;
    // Going backwards, it is known of each undo whether it was undone itself.
    for (const annotation of all.toReversed()) {
      const { sequence } = annotation;
      if (this.undoneBy.has(sequence)) continue;
      if (annotation.kind === 'undo') this.undoneBy.set(annotation.undoes, sequence);
      if (annotation.kind === 'recovery') this.ends.set(annotation.ends, annotation.from);
    }
    const standing = all.filter(({ sequence }) => !this.undoneBy.has(sequence));
    this.inForce = standing
      .filter(isEdit)
      .map((edit) => ({ ...edit, to: this.ends.get(edit.sequence) ?? edit.to }));
    this.settings = standing.filter((entry) => entry.kind === 'set');
    this.models = standing.filter((entry) => entry.kind === 'model');
    this.applications = standing.filter((entry) => entry.kind === 'apply');
    const applied = new Set(this.applications.map(({ application }) => application));
    const parts = all.filter((entry) => entry.kind === 'taught');
    this.applied = byDevice(parts.filter((part) => applied.has(part.application)));
    this.byDevice = byDevice(this.inForce);
    this.hindsight = byDevice(all.filter((entry) => entry.kind === 'hindsight'));
    this.allByDevice = byDevice(all);
  }

  of(device: string | null): readonly Edit[] {
    return this.byDevice.get(device) ?? NONE;
  }

  /** The checks' own annotations of a device, oldest first. */
  hindsightOf(device: string | null): readonly AnnotationOf<'hindsight'>[] {
    return this.hindsight.get(device) ?? NONE;
  }

  /** What applied models have found in a device's history. */
  appliedTo(device: string | null): readonly AnnotationOf<'taught'>[] {
    return this.applied.get(device) ?? NONE;
  }

  after(sequence: number): readonly Annotation[] {
    return this.all.slice(this.all.findLastIndex((entry) => entry.sequence <= sequence) + 1);
  }

  /** The sequence of the last annotation whose stretch has the row, whether it is in force or not. 0 if there is none. */
  lastAbout({ device, time }: Pick<Row, 'device' | 'time'>, kind?: Annotation['kind']): number {
    const isAbout = (entry: Annotation): boolean =>
      overlaps(entry, time) && entry.kind === (kind ?? entry.kind);
    const last = (name: string | null): number =>
      this.allByDevice.get(name)?.findLast(isAbout)?.sequence ?? 0;
    return Math.max(last(device), last(EVERY_DEVICE));
  }

  isEditedAfter(sequence: number, row: Row): boolean {
    return this.lastAbout(row) > sequence;
  }

  /** The edits as they stood when `sequence` was the last. */
  upTo(sequence: number): Edits {
    if (sequence >= this.through) return this;
    const edits =
      this.earlier.get(sequence) ??
      new Edits(this.all.filter((entry) => entry.sequence <= sequence));
    this.earlier.set(sequence, edits);
    return edits;
  }
}
