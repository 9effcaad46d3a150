import { existsSync, readFileSync } from 'node:fs';
import { decodeMulti } from '@msgpack/msgpack';
import { Level } from 'level';
import { messageOf, WeirError } from '../../../lib/errors.js';
import type { QueuedMessage } from './fauxqs.js';

const VERSION = 1;

/** LevelDB drops deleted messages after a few buffers of this size, so it bounds the dead weight. */
const WRITE_BUFFER_BYTES = 1024 * 1024;

/** A message, and where it waits. */
export interface JournalEntry {
  readonly queue: string;
  /** The name of that queue's dead-letter queue. */
  readonly deadLetters: string | null;
  readonly message: QueuedMessage;
}

type Stored = JournalEntry & { readonly v: typeof VERSION; readonly order: number };

/**
 * Every message that is in a queue, on disk. It is a LevelDB, whose writes outlive a killed process,
 * which discards a write that was cut short, and whose lock ends with the process that holds it.
 * The key is the message's random id: keys in sequence would never meet in a compaction.
 */
export class QueueJournal {
  /** By message id, what is still to be written. Null deletes. */
  private changes = new Map<string, Stored | null>();
  private writing: Promise<void> = Promise.resolve();

  private constructor(
    private readonly db: Level<string, Stored>,
    private order: number,
  ) {}

  /** @returns The journal, and the messages that it holds, oldest first. */
  static async open(path: string): Promise<{ journal: QueueJournal; entries: JournalEntry[] }> {
    const db = new Level<string, Stored>(path, {
      valueEncoding: 'json',
      writeBufferSize: WRITE_BUFFER_BYTES,
    });
    try {
      await db.open();
      const entries = (await db.values().all()).sort((a, b) => a.order - b.order);
      if (entries.some(({ v }) => v !== VERSION)) throw new Error('their format is not known');
      return { journal: new QueueJournal(db, entries.at(-1)?.order ?? 0), entries };
    } catch (error) {
      await db.close();
      throw unreadable('folder', path, (error as Error).cause ?? error);
    }
  }

  /** Putting a message again moves it, so a dead letter is never in both queues or in neither. */
  put(entry: JournalEntry): void {
    this.changes.set(entry.message.messageId, { ...entry, v: VERSION, order: ++this.order });
  }

  delete(messageId: string): void {
    this.changes.set(messageId, null);
  }

  /** Resolves once every change so far is written. Changes made during a write share the next one. */
  flush(): Promise<void> {
    const write = (): Promise<void> => this.write();
    return (this.writing = this.writing.then(write, write));
  }

  async close(): Promise<void> {
    await this.flush().finally(() => this.db.close());
  }

  private async write(): Promise<void> {
    const { changes } = this;
    if (changes.size === 0) return;
    this.changes = new Map();
    try {
      await this.db.batch(
        [...changes].map(([key, value]) =>
          value ? { type: 'put', key, value } : { type: 'del', key },
        ),
      );
    } catch (error) {
      this.changes = new Map([...changes, ...this.changes]);
      throw new WeirError(`The queued messages cannot be saved: ${messageOf(error)}`);
    }
  }
}

type SavedQueue = Pick<Stored, 'v' | 'deadLetters'> & { name: string; messages: QueuedMessage[] };

/** Release 0220f1a had no journal, and saved the queues to one file when it stopped. */
export function readSavedQueues(path: string): JournalEntry[] {
  if (!existsSync(path)) return [];
  try {
    const saved = [...decodeMulti(readFileSync(path))] as SavedQueue[];
    if (saved.some(({ v }) => v !== VERSION)) throw new Error('its format is not known');
    return saved.flatMap(({ name, deadLetters, messages }) =>
      messages.map((message) => ({ queue: name, deadLetters, message })),
    );
  } catch (error) {
    throw unreadable('file', path, error);
  }
}

function unreadable(kind: 'file' | 'folder', path: string, cause: unknown): WeirError {
  return new WeirError(
    `The queued messages in ${path} cannot be read: ${messageOf(cause)}. Move the ${kind} away to start without them.`,
  );
}
