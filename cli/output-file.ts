import { open, rename, rm, stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { messageOf, WeirError } from '../lib/errors.js';

/**
 * Lets `write` fill and end a file, which takes the place of `path` only once it is whole. Without
 * a path, or with `-`, it writes to standard output.
 */
export async function writeWhole<T>(
  path: string | undefined,
  write: (output: Writable) => Promise<T>,
): Promise<T> {
  if (path === undefined || path === '-') return write(process.stdout);

  // A device or a pipe, such as /dev/null, must be written to and not replaced.
  const isSpecial = await stat(path).then(
    (found) => !found.isFile(),
    () => false,
  );
  const partial = isSpecial ? path : `${path}.${process.pid}.partial`;
  const file = await open(partial, 'w').catch((error: unknown) => {
    throw new WeirError(`${path} cannot be written: ${messageOf(error).replace(partial, path)}`);
  });
  if (isSpecial) return write(file.createWriteStream());
  try {
    const result = await write(file.createWriteStream());
    await rename(partial, path);
    return result;
  } finally {
    await rm(partial, { force: true });
  }
}
