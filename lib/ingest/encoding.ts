import { createRequire } from 'node:module';

/** A table of numbers has too few words to tell one legacy encoding from another, so only one is listed. */
const ENCODINGS = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252'];

/** The encoding of a text file, from its start. One that starts in ASCII may go on in UTF-8. */
export function encodingOf(start: Uint8Array): string {
  // The library's CommonJS build is one file, and loads four times as fast as its modules.
  const { chardet } = createRequire(import.meta.url)('jschardet') as typeof import('jschardet');
  const { encoding } = chardet.detect(start, { includeEncodings: ENCODINGS });
  return encoding?.replace('ascii', 'utf-8') ?? 'utf-8';
}
