import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { readConfigFile } from '../../../lib/ingest/config-file.js';
import { scratchFolder } from '../../support/cli.js';

const path = join(scratchFolder(), 'weir.config.json');
const settings = { name: 'a', partitions: ['a'], variables: { t: { unit: '°C' } } };

test.each([
  ['utf-8', false],
  ['utf-8', true],
  ['utf-16le', true],
  ['utf-16be', true],
  ['windows-1252', false],
])('reads a configuration in %s (byte-order mark: %s)', (encoding, addBOM) => {
  writeFileSync(path, iconv.encode(JSON.stringify(settings), encoding, { addBOM }));
  expect(readConfigFile(path).input).toEqual(settings);
});
