import { isAscii } from 'node:buffer';
import { UsageError } from '../../../errors.js';
import type { Notify } from '../notes.js';

interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

/** Decodes a stream of bytes. The encoding is chosen at the first byte on which encodings differ. */
export async function* decode(
  chunks: AsyncIterable<Buffer>,
  encoding: string | undefined,
  notify: Notify,
): AsyncGenerator<string> {
  let decoder = encoding === undefined ? undefined : await decoderFor(encoding);
  let isFirst = true;
  for await (const chunk of chunks) {
    const guess = decoder ? undefined : (isFirst && utf16In(chunk)) || (await guessEncoding(chunk));
    if (guess) decoder = await decoderFor(guess);
    if (guess && !guess.startsWith('utf')) {
      notify(`The text is not UTF-8, and is read as ${guess}. Name another with --encoding.`);
    }
    isFirst = false;
    yield decoder ? decoder.write(chunk) : chunk.toString('latin1');
  }
  yield decoder?.end() ?? '';
}

/** Detects UTF-16 by its byte-order mark, or by the zero byte that goes with each ASCII character. */
export function utf16In(head: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  const zeros = [0, 0];
  const sample = head.subarray(0, 512);
  sample.forEach((byte, index) => (zeros[index % 2] += Number(byte === 0)));
  if (Math.max(...zeros) < sample.length / 4 || Math.min(...zeros) > sample.length / 50) {
    return undefined;
  }
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}

async function guessEncoding(chunk: Buffer): Promise<string | undefined> {
  if (isAscii(chunk)) return undefined;
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(chunk, { stream: true });
  const damaged = text.match(/\ufffd/g)?.length ?? 0;
  const sound = text.match(/[^\0-\x7f\ufffd]/g)?.length ?? 0;
  if (damaged <= sound / 2) return 'utf-8';

  // Accents and unit signs stand alone among ASCII letters. Words of other scripts make runs.
  const runs =
    chunk.toString('latin1').match(/[\x80-\xff][\x40-\xff]*[\x80-\xff]|[\x80-\xff]/g) ?? [];
  const words = runs.filter((run) => /[\x80-\xff]{3}/.test(run));
  if (words.length < runs.length / 2) return 'windows-1252';
  const { analyse } = await import('chardet');
  const guesses = analyse(Buffer.from(words.join(' '), 'latin1'));
  return (
    guesses.map(({ name }) => name.toLowerCase()).find((name) => OTHER_SCRIPTS.includes(name)) ??
    'windows-1252'
  );
}

/** A file has too few words to tell rare encodings apart, so only the usual ones are considered. */
const OTHER_SCRIPTS = ['windows-1251', 'gb18030', 'big5', 'shift_jis', 'euc-kr'];

async function decoderFor(encoding: string): Promise<Decoder> {
  if (/^utf-?8$/i.test(encoding)) {
    const decoder = new TextDecoder();
    return {
      write: (bytes) => decoder.decode(bytes, { stream: true }),
      end: () => decoder.decode(),
    };
  }
  const { default: iconv } = await import('iconv-lite');
  if (iconv.encodingExists(encoding)) return iconv.getDecoder(encoding);
  throw new UsageError(
    `--encoding: "${encoding as string}" is not known. Give one such as windows-1252.`,
  );
}
