import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { Aedes } from 'aedes';
import { parseConfig } from '../../../lib/config/config.js';
import { FLEETS, rounds } from '../../lib/ingest/discovery/fleets.js';
import { BIN, scratchFolder, weir } from '../../support/cli.js';

const cwd = scratchFolder();
const PASSWORD = 's3cret/#';
const TRAFFIC = rounds(...Object.values(FLEETS));
const fromClients: string[] = [];
const servers: Server[] = [];
let broker: Aedes;
let host: string;

async function serve(server: Server) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

beforeAll(async () => {
  broker = await Aedes.createBroker({
    authenticate: (_, user, password, done) =>
      done(null, user === 'ann' && String(password) === PASSWORD),
    authorizeSubscribe(client, wanted, done) {
      const answer = () => done(null, wanted.topic === 'private/#' ? null : wanted);
      if (wanted.topic !== 'early/#') return answer();
      client.publish({ topic: 'early/a', payload: '{"t":1}', qos: 0 } as never, answer);
    },
  });
  broker.on('publish', ({ topic }, client) => client && fromClients.push(topic));
  broker.on('subscribe', ([{ topic }]) => {
    if (topic !== '#') return;
    for (const message of TRAFFIC) broker.publish({ ...message, qos: 0 } as never, () => undefined);
  });
  broker.publish({ topic: 'kept/a', payload: '{"t":1}', retain: true } as never, () => undefined);
  host = await serve(createServer(broker.handle));
});
afterAll(async () => {
  await new Promise<void>((resolve) => broker.close(resolve));
  for (const server of servers) server.close();
});

const env = { WEIR_MQTT_USERNAME: 'ann', WEIR_MQTT_PASSWORD: PASSWORD };
const listen = (url: string, ...args: string[]) =>
  weir(['init', '--listen', url, ...args], { cwd, env });

it('writes a configuration for a mixed broker, publishes nothing and shows no credentials', async () => {
  const url = `mqtt://ann:${encodeURIComponent(PASSWORD)}@${host}`;
  const args = ['init', '--listen', url, '--topic', '#', '--messages', `${TRAFFIC.length + 1}`];
  const { status, stdout, stderr } = await weir(args, { cwd });
  expect(stderr).toContain('(100%) would be read');
  expect(status).toBe(0);
  const written = readFileSync(join(cwd, 'weir.config.json'), 'utf8');
  const config = parseConfig(JSON.parse(written));
  expect(config.weir.deviceTypes).toHaveLength(Object.keys(FLEETS).length + 1);
  expect(config.payload.ignoreTopics).toContain('zigbee2mqtt/bridge/#');
  expect(stdout + stderr + written).not.toMatch(/s3cret|\bann\b/);
  expect(fromClients).toEqual([]);
});

it('ends on Ctrl-C with what it has heard', async () => {
  const args = [
    'init',
    '--listen',
    `mqtt://${host}`,
    '--topic',
    'early/#',
    '--topic',
    'none',
    '--out',
    '-',
  ];
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...env } });
  let stdout = '';
  child.stdout.on('data', (text) => (stdout += text));
  // The broker sends one message before it answers the subscription, and so before this note.
  child.stderr.on('data', (text) => String(text).includes('Listening') && child.kill('SIGINT'));
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(JSON.parse(stdout).deviceTypes.early.variables).toEqual({ t: {} });
});

it('listens over TLS, once it trusts the certificate', async () => {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
  const url = `mqtts://${await serve(createTlsServer({ key, cert }, broker.handle))}`;
  const args = ['--topic', 'kept/#', '--messages', '1', '--out', '-'];
  expect((await listen(url, ...args)).stderr).toContain('its certificate is not trusted');
  expect((await listen(url, ...args, '--ca', 'cert.pem')).stdout).toContain('kept/{device}');
});

it('says what went wrong, without the password', async () => {
  const closed = await serve(createServer());
  await once(servers.pop().close(), 'close');
  writeFileSync(join(cwd, 'taken.json'), '{}');
  const cases = [
    [`mqtt://${closed}`, [], 'the connection was refused'],
    [`mqtt://ann:s3cret-not@${host}`, [], 'refused the credentials'],
    [`mqtt://127.0.0.1:1#s3cret@${host}`, [], '--listen needs an address'],
    [`mqtt://${host}`, ['--topic', 'private/#'], 'refused the subscription to private/#'],
    [`mqtt://${host}`, ['--topic', 'quiet/#', '--seconds', '1'], 'Nothing was heard on quiet/#'],
    [`mqtt://${host}`, ['--topic', 'a/#/b'], 'Give an MQTT topic filter'],
    [`mqtt://${host}`, ['--out', 'taken.json'], 'exists already'],
  ] as const;
  for (const [url, args, message] of cases) {
    const { status, stderr } = await listen(url, '--out', '-', ...args);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain('s3cret');
    expect(status).toBeGreaterThan(0);
  }
});
