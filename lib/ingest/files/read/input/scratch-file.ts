import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, WeirError } from '../../../../errors.js';

/** Room on disk for what does not fit in memory. The file has no name, so a crash leaves nothing behind. */
export class ScratchFile {
  size = 0;
  private descriptor: number | undefined;

  /** @returns Where the bytes start. */
  append(bytes: Uint8Array): number {
    try {
      writeFileSync((this.descriptor ??= openNameless()), bytes);
    } catch (error) {
      throw new WeirError(
        `A temporary file in ${tmpdir()} cannot be written: ${messageOf(error)}. Name another folder in TMPDIR.`,
      );
    }
    this.size += bytes.length;
    return this.size - bytes.length;
  }

  read(start: number, end: number): Uint8Array<ArrayBuffer> {
    if (this.descriptor === undefined) throw new Error('The temporary file is not open.');
    const bytes = new Uint8Array(end - start);
    const length = readSync(this.descriptor, bytes, 0, bytes.length, start);
    if (length < bytes.length) throw new Error('it ends too soon');
    return bytes;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.size = 0;
  }
}

function openNameless(): number {
  const path = join(tmpdir(), `weir-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}
