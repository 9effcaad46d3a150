import { accessSync, constants, statSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Decision } from '../../lib/ams/index.js';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';

/** Fails before the run, not after it, if an output cannot be written or would replace an input. */
export function checkOutputs(inputs: readonly string[], outputs: readonly string[]): void {
  const taken = inputs.map(identity);
  for (const path of outputs) {
    if (path === '-')
      throw new UsageError('Standard output is for the outcome. Name a file, not -.');
    if (taken.includes(identity(path))) {
      throw new UsageError(`${path} is another of this run's files. Write somewhere else.`);
    }
    taken.push(identity(path));
    try {
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory()) throw new Error('it is a folder');
      accessSync(existing ? path : dirname(path), constants.W_OK);
    } catch (error) {
      throw unwritable(path, error);
    }
  }
}

/** The same for two names of one file. */
function identity(path: string): string {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return resolve(path);
  }
}

function unwritable(path: string, error: unknown): WeirError {
  const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  const why = missing ? 'its folder does not exist' : messageOf(error);
  return new WeirError(`${path} cannot be written: ${why}.`);
}

/** What `--decisions` writes: one line of JSON a row. */
export class DecisionsFile {
  private pending = '';

  private constructor(
    private readonly path: string,
    private readonly file: FileHandle,
  ) {}

  static async open(path: string): Promise<DecisionsFile> {
    const file = await open(path, 'w').catch((error: unknown) => {
      throw unwritable(path, error);
    });
    return new DecisionsFile(path, file);
  }

  add({ row, verdict: { verdict, partition, score, reason, detail } }: Decision): void {
    this.pending += `${JSON.stringify({ row, verdict, partition, score, reason, detail })}\n`;
  }

  async flush(): Promise<void> {
    const text = this.pending;
    this.pending = '';
    await this.file.appendFile(text).catch((error: unknown) => {
      throw unwritable(this.path, error);
    });
  }

  async close(): Promise<void> {
    await this.flush().finally(() => this.file.close());
  }
}
