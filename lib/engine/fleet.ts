import TinyQueue from 'tinyqueue';
import { newDevice, type Device } from './device.js';

/** A device in a checkpoint, which is decoded only if it is needed. */
export interface StoredDevice {
  /** When it will be overdue. Infinity if it is not expected. */
  readonly dueAt: number;
  open(): Device;
}

interface Entry {
  readonly name: string;
  readonly device: Device;
  dueAt: number;
  /** Its time in the queue, which is never after `dueAt`. A later `dueAt` does not queue it again. */
  queuedAt: number;
}

/** The devices that one writer judges: a shard's, or a file's. It knows which will be overdue first. */
export class Fleet {
  private readonly entries = new Map<string, Entry>();
  private readonly queue = new TinyQueue<[at: number, entry: Entry]>([], (a, b) => a[0] - b[0]);

  constructor(private readonly stored: ReadonlyMap<string, StoredDevice> = new Map()) {}

  /** The caller may change it in place. An unknown name starts a new device. */
  device(name: string): Device {
    return this.entry(name).device;
  }

  /** Sets when the device will be overdue, unless it is heard before. */
  expect(name: string, dueAt: number): void {
    const entry = this.entry(name);
    entry.dueAt = dueAt;
    if (dueAt < entry.queuedAt) this.queue.push([(entry.queuedAt = dueAt), entry]);
  }

  /** Whether `overdue` may give any. It is asked before nearly every reading of a file, and is far quicker. */
  mayHaveOverdue(time: number): boolean {
    return this.stored.size > 0 || (this.queue.peek()?.[0] ?? Infinity) <= time;
  }

  /** The devices that are overdue at `time`, each with when it became so. None is expected again until `expect`. */
  *overdue(time: number): Generator<[name: string, dueAt: number]> {
    for (const [name, { dueAt }] of this.stored) if (dueAt <= time) this.entry(name);
    while ((this.queue.peek()?.[0] ?? Infinity) <= time) {
      const [at, entry] = this.queue.pop() as [number, Entry];
      if (at !== entry.queuedAt) continue;
      const { name, dueAt } = entry;
      entry.queuedAt = Infinity;
      this.expect(name, dueAt > time ? dueAt : Infinity);
      if (dueAt <= time) yield [name, dueAt];
    }
  }

  /** The devices that have been decoded or created, and so may have changed. */
  opened(): Iterable<Readonly<Pick<Entry, 'name' | 'device' | 'dueAt'>>> {
    return this.entries.values();
  }

  private entry(name: string): Entry {
    let entry = this.entries.get(name);
    if (!entry) {
      const stored = this.stored.get(name);
      entry = {
        name,
        device: stored?.open() ?? newDevice(name),
        dueAt: Infinity,
        queuedAt: Infinity,
      };
      this.entries.set(name, entry);
      if (stored) this.expect(name, stored.dueAt);
    }
    return entry;
  }
}
