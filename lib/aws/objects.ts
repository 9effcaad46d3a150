/** What Weir asks of a bucket. It is apart from `Bucket`, whose S3 client is loaded only on first use. */
import { WeirError } from '../errors.js';

/** The first byte, and the first that is left out. */
export type ByteRange = readonly [start: number, end: number];

/** Objects by their paths. */
export interface Objects {
  put(path: string, bytes: Uint8Array): Promise<void>;
  /** @returns false, having written nothing, if the path is taken. */
  putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean>;
  /** @throws MissingObjectError */
  get(path: string, range?: ByteRange): Promise<Uint8Array>;
  /** Removing an object again does nothing. */
  remove(paths: readonly string[]): Promise<void>;
  /** The paths at any depth in a folder, in order. */
  list(folder: string): AsyncIterable<string>;
  /** Deletes what a versioned bucket has kept of a folder's removed and replaced objects. */
  purge(folder: string): Promise<void>;
}

export class MissingObjectError extends WeirError {
  constructor(readonly path: string) {
    super(`The lake's ${path} is missing. If a device was erased just now, try again.`);
  }
}

export async function getIfPresent(
  objects: Objects,
  path: string,
): Promise<Uint8Array | undefined> {
  try {
    return await objects.get(path);
  } catch (error) {
    if (error instanceof MissingObjectError) return undefined;
    throw error;
  }
}
