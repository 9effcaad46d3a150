import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';
import { count } from '../../../../model/wording.js';
import { UsageError, WeirError } from '../../../../errors.js';
import { encodingOf } from '../../../encoding.js';
import { INPUT_LIMITS } from '../../../payloads/limits.js';
import type { FileOptions } from '../options.js';
import { firstBytes, openBytes, type Bytes, type Pass } from './bytes.js';

export interface TextFile extends Omit<Bytes, 'chunks'> {
  /** Enough of the start to tell the format. */
  readonly head: string;
  /** The text in pieces of no particular length. */
  chunks(pass: Pass): AsyncIterable<string>;
  /** The lines in batches, blank ones too, without their endings. */
  lines(pass: Pass): AsyncIterable<string[]>;
}

type Decoder = ReturnType<typeof iconv.getDecoder>;

export const HEAD_LENGTH = 32 * 1024;
const DETECTED_BYTES = 200_000;
/** How many lines of remarks may come before a table. */
export const LEADING_COMMENTS = 1000;

/**
 * Opens a text file, gzipped or not. `-` is standard input.
 * @throws WeirError if it is not text.
 */
export async function openText(source: string | Bytes, options: FileOptions): Promise<TextFile> {
  const bytes = typeof source === 'string' ? await openBytes(source) : source;
  const { name } = bytes;
  const start = await firstBytes(bytes, DETECTED_BYTES);
  const encoding = options.encoding ?? encodingOf(start);
  if (!iconv.encodingExists(encoding)) {
    throw new UsageError(`--encoding: "${options.encoding}" is not known. Give one such as gbk.`);
  }
  const head = iconv.decode(start, encoding).slice(0, HEAD_LENGTH);
  const controls = head.slice(0, 256).replace(/\P{Cc}|[\t\r\n]/gu, '');
  if (controls.length > 16 || head.startsWith('%PDF')) {
    throw new WeirError(`${name} is not text, xlsx or Parquet. Unpack it, or save it as CSV.`);
  }
  const isUndecided = !options.encoding && encoding === 'utf-8' && isAscii(start);

  function decoderOf(encoding: string): Decoder {
    if (!options.encoding && encoding === 'Windows-1252') {
      options.onNote?.('The text is read as windows-1252. Name another encoding with --encoding.');
    }
    return iconv.getDecoder(encoding);
  }

  /** Text that starts in ASCII shows its encoding at its first other character, however late. */
  async function* chunks(pass: Pass): AsyncGenerator<string> {
    let decoder = isUndecided ? undefined : decoderOf(encoding);
    let held: Buffer = Buffer.alloc(0);
    for await (const chunk of bytes.chunks(pass)) {
      held = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
      // Half a character would mislead the detection.
      if (!decoder && !isAscii(held.subarray(-1)) && held.length < DETECTED_BYTES) continue;
      if (!decoder && !isAscii(held)) decoder = decoderOf(encodingOf(held));
      yield decoder ? decoder.write(held) : held.toString();
      held = Buffer.alloc(0);
    }
    decoder ??= decoderOf(encodingOf(held));
    yield decoder.write(held) + (decoder.end() ?? '');
  }
  return { ...bytes, head, chunks, lines: (pass) => splitLines(name, chunks(pass)) };
}

/** A remark, or the fence around text that was copied from a page. */
export function isComment(line: string): boolean {
  return /^\s*(#|\/\/|```)/.test(line);
}

async function* splitLines(name: string, chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let [rest, endedInReturn, lineCount] = ['', false, 0];
  for await (const chunk of chunks) {
    if (chunk === '') continue;
    // A chunk may end between the two characters of a Windows line ending.
    const text: string = endedInReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    endedInReturn = text.endsWith('\r');
    const lines = text.includes('\r') ? text.split(/\r\n?|\n/) : text.split('\n');
    lines[0] = rest + lines[0];
    if (lines[0].length > INPUT_LIMITS.lineLength) {
      const limit = `a line may have at most ${count(INPUT_LIMITS.lineLength)} characters`;
      throw new WeirError(`${name}, line ${count(lineCount + 1)}: ${limit}.`);
    }
    rest = lines.pop() ?? '';
    lineCount += lines.length;
    if (lines.length > 0) yield lines;
  }
  if (rest !== '') yield [rest];
}
