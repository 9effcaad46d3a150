import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import mqtt from 'mqtt';
import { topics } from '../../../lib/names.js';
import { BIN, scratchFolder, weir } from '../../support/cli.js';
import { DEVICES, payloads, PLANT } from '../../support/fleet.js';

const cwd = scratchFolder();
const addressFile = join(cwd, '.weir', 'local.json');
writeFileSync(join(cwd, 'weir.config.json'), JSON.stringify(PLANT));

const children = [];
afterAll(() => children.forEach((child) => child.kill('SIGKILL')));

async function startLocal() {
  const child = spawn(process.execPath, [BIN, 'local', '--mqtt-port', '0', '--json'], { cwd });
  children.push(child);
  const [line] = await once(createInterface(child.stdout), 'line');
  return {
    ...JSON.parse(line),
    async interrupt() {
      child.kill('SIGINT');
      return (await once(child, 'close'))[0];
    },
  };
}

test('Ctrl-C drains the queues, and the next run has the tables', async () => {
  // As a crash would leave it, with a process id that has since gone to another program.
  mkdirSync(join(cwd, '.weir'));
  writeFileSync(
    addressFile,
    JSON.stringify({ pid: process.pid, endpoint: await closedEndpoint() }),
  );

  const first = await startLocal();
  expect(JSON.parse(readFileSync(addressFile, 'utf8'))).toMatchObject({ endpoint: first.endpoint });
  const rival = await weir(['local', '--mqtt-port', '0'], { cwd });
  expect(rival).toMatchObject({ status: 1, stderr: expect.stringContaining('already running') });

  const client = await mqtt.connectAsync(first.mqttUrl, { reconnectPeriod: 0 });
  for (const device of DEVICES) {
    const payload = JSON.stringify(payloads(device, 0, 60));
    await client.publishAsync(topics.readings('plant', 'north', device), payload, { qos: 1 });
  }
  expect(await first.interrupt()).toBe(0);
  await client.endAsync(true);
  expect(existsSync(addressFile)).toBe(false);
  expect(readFileSync(join(cwd, '.weir/weir-plant/queues.msgpack'))).toHaveLength(0);
  expect(readFileSync(join(cwd, '.weir/weir-plant/functions.log'), 'utf8')).toContain(' gate ');

  const second = await startLocal();
  const { stdout } = await weir(['status', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ rows: 240, warmup: null });
  expect(await second.interrupt()).toBe(0);
});

test('a taken port is named, with the flag that avoids it', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const { status, stderr } = await weir(['local', '--mqtt-port', `${port}`], { cwd });
  server.close();
  expect(status).toBe(1);
  expect(stderr).toContain(`Port ${port} is in use. Choose another with --mqtt-port`);
});

async function closedEndpoint() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}`;
}
