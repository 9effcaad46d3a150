import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lines } from '../../lib/files/support.js';
import { scratchFolder, weir } from '../../support/cli.js';

const cwd = scratchFolder();
mkdirSync(join(cwd, 'logs'));
for (const name of ['attic', 'cellar']) {
  const rows = lines(40, (i) => `${1_700_000_000 + 60 * i},${20 + Math.sin(i)}`);
  writeFileSync(join(cwd, 'logs', `${name}.csv`), `time,temp\n${rows}`);
}

test.each([[['logs']], [['logs/attic.csv', 'logs/cellar.csv']]])('replays %j', async (paths) => {
  const { stdout, stderr } = await weir(['replay', ...paths, '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ rows: 80, invalid: 0 });
  expect(stderr).toContain('named after their files: attic, cellar');
});

it('does not write over a file of the folder that it reads', async () => {
  expect(await weir(['replay', 'logs', '--decisions', 'logs/attic.csv'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Write somewhere else'),
  });
});
