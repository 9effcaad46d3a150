import type { TextFile } from '../input/text.js';

const VECTOR = /^\s*<([^<>]*)>\s*$/;

/** If most rows are written as `<12.0, Low, Area1, 55.1>`, the brackets are no part of a value. */
export function withoutVectorBrackets(file: TextFile, head: string): TextFile {
  const lines = head.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  if (lines.filter((line) => VECTOR.test(line)).length < lines.length / 2) return file;
  return {
    ...file,
    async *lines(pass) {
      for await (const batch of file.lines(pass)) {
        yield batch.map((line) => line.replace(VECTOR, '$1'));
      }
    },
  };
}
