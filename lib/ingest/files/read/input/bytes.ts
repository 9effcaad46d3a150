import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { messageOf, WeirError } from '../../../../errors.js';

/**
 * Why a file is being read, each time from its start. The `final` pass gives the readings. Before it,
 * any number of `preview`s look ahead.
 */
export type Pass = 'preview' | 'final';

export interface Bytes {
  /** What to call the file in a message. */
  readonly name: string;
  /** Set where the bytes are those of a file on disk, which can be read in any order. */
  readonly path?: string;
  chunks(pass: Pass): AsyncIterable<Buffer>;
  /** How far the final pass has come, from 0 to 1, or null for a pipe. */
  progress(): number | null;
  /** Lets go of a pipe, which would otherwise keep the process waiting. */
  readonly close?: () => void;
}

/** A pipe cannot be rewound, so what a preview reads of it is held. The preview ends after this much. */
const PREVIEW_BYTES = 64 * 1024 * 1024;

/** Opens a file, or standard input for `-`, and undoes gzip. */
export async function openBytes(path: string): Promise<Bytes> {
  const bytes = path === '-' ? fromPipe('standard input', process.stdin) : await fromPath(path);
  const magic = await firstBytes(bytes, 2);
  if (magic[0] !== 0x1f || magic[1] !== 0x8b) return bytes;
  return { ...bytes, path: undefined, chunks: (pass) => gunzip(bytes, pass) };
}

/** At least `length` bytes from the start, unless the file is shorter. */
export async function firstBytes(bytes: Bytes, length: number): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of bytes.chunks('preview')) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= length) break;
  }
  return head;
}

async function fromPath(path: string): Promise<Bytes> {
  const stats = await stat(path).catch((error: unknown) => fail(path, error));
  if (stats.isDirectory()) throw new WeirError(`${path} is a folder. Name a file in it.`);
  if (!stats.isFile()) return fromPipe(path, createReadStream(path));
  let final: { bytesRead: number } = { bytesRead: 0 };
  async function* chunks(pass: Pass): AsyncGenerator<Buffer> {
    const stream = createReadStream(path);
    if (pass === 'final') final = stream;
    try {
      yield* stream;
    } catch (error) {
      fail(path, error);
    }
  }
  return { name: path, path, chunks, progress: () => Math.min(1, final.bytesRead / stats.size) };
}

function fromPipe(name: string, stream: Readable): Bytes {
  const source = (stream as AsyncIterable<Buffer, undefined>)[Symbol.asyncIterator]();
  // The promises are held, and not the chunks, since a preview may be abandoned during a read.
  const held: Promise<IteratorResult<Buffer, undefined>>[] = [];
  async function* chunks(pass: Pass): AsyncGenerator<Buffer> {
    for (let [index, size] = [0, 0]; pass === 'final' || size <= PREVIEW_BYTES; index++) {
      const read =
        pass === 'final' ? (held.shift() ?? source.next()) : (held[index] ??= source.next());
      const { value } = await read.catch((error: unknown) => fail(name, error));
      if (!value) return;
      size += value.length;
      yield value;
    }
  }
  return { name, chunks, progress: () => null, close: () => void stream.destroy() };
}

async function* gunzip(bytes: Bytes, pass: Pass): AsyncGenerator<Buffer> {
  const mayEndEarly = pass !== 'final' && bytes.path === undefined;
  const finishFlush = mayEndEarly ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
  try {
    const source = Readable.from(bytes.chunks(pass), { objectMode: false });
    // An error in either stream ends the iteration, so the callback has nothing left to do.
    yield* pipeline(source, createGunzip({ chunkSize: 64 * 1024, finishFlush }), () => undefined);
  } catch (error) {
    if (error instanceof WeirError) throw error;
    throw new WeirError(`${bytes.name} is a damaged gzip file: ${messageOf(error)}.`);
  }
}

function fail(name: string, error: unknown): never {
  const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
  const cause = isAbsent ? 'does not exist.' : `cannot be read: ${messageOf(error)}`;
  throw new WeirError(`${name} ${cause}`);
}
