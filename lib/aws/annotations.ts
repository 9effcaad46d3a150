import { take } from '../collections.js';
import { pack, unpack } from '../formats/encodings.js';
import { annotationFormat } from '../formats/index.js';
import { NO_STRETCH, type Annotation, type Draft } from '../model/annotation.js';
import { Edits } from '../model/edits.js';
import { KEY_END } from '../formats/keys.js';
import { CONFLICT, retryOnConflict } from '../retry.js';
import type { DataItem } from './items.js';
import { ifNextRevision, nextRevision, type Key, type Table } from './table.js';

const PK = 'annotations';

const RETRIES = {
  attempts: 50,
  failure: 'Others kept making edits, and this one was not made. Try again.',
};

/** A stack's annotations, in the state table by their sequence. Each is read once, and then remembered. */
export class AnnotationTable {
  private known: readonly Annotation[] = [];
  private readonly byType = new Map<string, Edits>();

  constructor(private readonly table: Table) {}

  async read(type: string): Promise<Edits> {
    const between = [keyOf(this.last + 1).sk, KEY_END] as const;
    const items = await take(this.table.query<DataItem>({ pk: PK, between }));
    // Another call may have read some of them meanwhile.
    const added = items
      .map((item) => unpack(annotationFormat, item))
      .filter((own) => own.sequence > this.last);
    if (added.length > 0) this.known = [...this.known, ...added];
    for (const own of added) this.byType.delete(own.type);
    return this.editsOf(type);
  }

  private editsOf(type: string): Edits {
    const edits = this.byType.get(type) ?? new Edits(this.known.filter((own) => own.type === type));
    this.byType.set(type, edits);
    return edits;
  }

  /** @param draftFor Gives nothing to append none. It is called again if another writer got in first. */
  append(
    type: string,
    draftFor: (edits: Edits) => Draft | undefined,
  ): Promise<Annotation | undefined> {
    return retryOnConflict(RETRIES, async () => {
      await this.read(type);
      // With no wait between these two, the draft is made for exactly the sequence that it is given.
      const [sequence, draft] = [this.last + 1, draftFor(this.editsOf(type))];
      if (!draft) return undefined;
      const annotation = { ...draft, sequence, type, at: Date.now() };
      const item = {
        ...keyOf(sequence),
        ...pack(annotationFormat, annotation),
        ...nextRevision(0),
      };
      return (await this.table.put(item, ifNextRevision(item))) ? annotation : CONFLICT;
    });
  }

  /** Deletes a device's annotations, once an erasure stands in their place. It can be repeated. */
  async erase(type: string, device: string): Promise<void> {
    await this.append(type, ({ all }) => {
      const own = all.filter((annotation) => annotation.device === device);
      if (own.length === 0) return undefined;
      return {
        ...{ kind: 'erasure', ...NO_STRETCH, author: '', note: '' },
        removes: own.map(({ sequence }) => sequence),
        payloads: own.flatMap((annotation) =>
          'payloads' in annotation ? annotation.payloads : [],
        ),
      } as const;
    });
    const { all } = await this.read(type);
    await this.table.deleteMany(
      all.flatMap((own) => (own.kind === 'erasure' ? own.removes.map(keyOf) : [])),
    );
  }

  /** Deletes the hindsight from before that time. The last annotation stays, since it gives the next its sequence. */
  async forgetHindsight(type: string, before: number): Promise<void> {
    const isPast = (own: Annotation): boolean =>
      own.kind === 'hindsight' && own.type === type && own.at < before && own.sequence < this.last;
    const past = new Set(this.known.filter(isPast));
    await this.table.deleteMany([...past].map(({ sequence }) => keyOf(sequence)));
    this.known = this.known.filter((own) => !past.has(own));
  }

  private get last(): number {
    return this.known.at(-1)?.sequence ?? 0;
  }
}

function keyOf(sequence: number): Key {
  return { pk: PK, sk: String(sequence).padStart(12, '0') };
}
