import { lines } from '../../lib/files/support.js';
import { weir } from '../../support/cli.js';
import { useStack } from '../../support/stack.js';

const local = useStack({
  config: { name: 'plant', partitions: ['north'], variables: { level: {} }, gate: { warmup: 10 } },
  exchangeSeconds: 1,
});

const run = (args: string[], input?: string) =>
  weir([...args, '--stack', local.stackName], { input, env: local.env });
const send = (rows: number) =>
  run(['send', '-', '--wait'], `level\n${lines(rows, (i) => `${20 + Math.sin(i)}`)}`);

test('send --wait says what the warm-up holds, and waits for one that it has filled', async () => {
  expect((await send(2)).stderr).toContain('The warm-up holds 2 of the 10 readings');
  expect((await send(10)).stderr).not.toContain('warm-up');
  expect(JSON.parse((await run(['status', '--recount', '--json'])).stdout).rows).toBe(12);
});
