import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, weir } from '../../support/cli.js';

const config = join(scratchFolder(), 'site.json');
const deviceTypes = {
  room: { partitions: 2, variables: { temperature: {} } },
  meter: { partitions: 1, variables: { power: { min: 0 } }, gate: { enforce: 'value' } },
};
writeFileSync(config, JSON.stringify({ name: 'site', gate: { warmup: 20 }, deviceTypes }));

const powers = [...Array.from({ length: 30 }, (_, i) => 100 + (i % 7)), -1];
const input = ['temperature,power', ...powers.map((power) => `20,${power}`)].join('\n');
const replay = (...flags: string[]) =>
  weir(['replay', '-', '--config', config, '--json', ...flags], { input });

test("--type replays by that type's settings, which flags override", async () => {
  const { stdout } = await replay('--type', 'meter', '--enforce', 'reading');
  expect(JSON.parse(stdout)).toMatchObject({
    reasons: { range: 1 },
    variables: [{ name: 'power' }],
    partitions: [{ name: 'meter-1' }],
  });
});

test.each([
  [[], 'Add --type room or meter'],
  [['--type', 'pump'], '--type must be one of room, meter'],
])('with several types, the flags %j are wrong usage', async (flags, words) => {
  expect(await replay(...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
});
