import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openReadings } from '../../../lib/files/read/index.js';
import { parseConfig } from '../../../lib/config/config.js';
import { scratchFolder } from '../../support/cli.js';

/** Gives a function that saves content to a file and reads it all, under the given settings if any. */
export function fileReader() {
  const folder = scratchFolder();
  let files = 0;
  return async (content: string | Uint8Array, options = {}, settings?: object) => {
    const path = join(folder, `${++files}.dat`);
    writeFileSync(path, content);
    const notes = [];
    const config = settings && parseConfig({ name: 'a', partitions: ['a'], ...settings });
    const file = await openReadings(
      path,
      { ...options, onNote: (text) => notes.push(text) },
      config,
    );
    const rows = [];
    for await (const batch of file.batches) rows.push(...batch);
    return {
      file,
      rows,
      notes: notes.join('\n'),
      names: file.variables.map(({ name }) => name),
      values: rows.map((row) => row.values ?? row.reason),
      times: rows.map(({ time }) => (time === null ? null : new Date(time).toISOString())),
    };
  };
}

export function lines(length: number, line: (index: number) => string): string {
  return Array.from({ length }, (_, index) => `${line(index)}\n`).join('');
}
