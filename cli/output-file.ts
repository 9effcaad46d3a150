import { accessSync, constants, fstatSync, statSync } from 'node:fs';
import { lstat, open, rename } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError, WeirError } from '../lib/errors.js';
import { cleanUpOnSignals, removeAtExit } from '../lib/exit.js';
import { endProgress } from './terminal.js';

const DISK_FULL = ['ENOSPC', 'EDQUOT'];

/**
 * Lets `write` fill and end a file, which takes the place of `path` only once it is whole. With
 * `-`, it writes to standard output.
 */
export async function writeWhole<T>(
  path: string,
  write: (output: Writable) => Promise<T>,
): Promise<T> {
  endProgress();
  if (path === '-') return write(process.stdout);

  // A device, a pipe or a link, such as /dev/stdout, must be written to and not replaced.
  const isSpecial = await lstat(path).then(
    (found) => !found.isFile(),
    () => false,
  );
  const writeTo = async (target: string): Promise<T> => {
    const file = await open(target, 'w').catch((error: unknown) => {
      throw unwritable(path, error);
    });
    return write(file.createWriteStream()).catch((error: NodeJS.ErrnoException) => {
      throw DISK_FULL.includes(error.code ?? '') ? unwritable(path, error) : error;
    });
  };
  if (isSpecial) return writeTo(path);

  const partial = `${path}.${process.pid}.partial`;
  cleanUpOnSignals();
  const removePartial = removeAtExit(partial);
  try {
    const result = await writeTo(partial);
    await rename(partial, path);
    return result;
  } finally {
    removePartial();
  }
}

export function writeText(path: string, text: string): Promise<void> {
  return writeWhole(path, (output) => pipeline([text], output));
}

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

/** The same for two names of one file. A shell can make a file the standard input, which is `-`. */
function identity(path: string): string {
  try {
    const { dev, ino } =
      path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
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
