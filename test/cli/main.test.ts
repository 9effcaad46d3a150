import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, scratchFolder } from '../support/cli.js';

const cwd = scratchFolder();
writeFileSync(join(cwd, 'a.csv'), 'level\n1.5\n2.5\n');

test.each(['stdout', 'stderr'])('the job is done although nobody reads %s', async (stream) => {
  const child = spawn(process.execPath, [BIN, 'replay', 'a.csv', '--decisions', stream], { cwd });
  child[stream].destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(readFileSync(join(cwd, stream), 'utf8').trim().split('\n')).toHaveLength(2);
});

test('an output that cannot be written fails without a stack trace', () => {
  const readOnly = openSync(join(cwd, 'a.csv'), 'r');
  const { status, stderr } = spawnSync(process.execPath, [BIN, 'replay', 'a.csv'], {
    cwd,
    stdio: ['ignore', readOnly, 'pipe'],
    encoding: 'utf8',
  });
  closeSync(readOnly);
  expect(status).toBe(1);
  expect(stderr).toMatch(/weir: Standard output cannot be written: .*\n$/);
});
