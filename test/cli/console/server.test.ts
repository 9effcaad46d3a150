import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { userInfo } from 'node:os';
import { text } from 'node:stream/consumers';
import fastify from 'fastify';
import { startConsole, type RunningConsole } from '../../../cli/console/index.js';
import { Connection } from '../../../cli/console/connection.js';
import { readOverview, readQuarantine } from '../../../cli/console/reads.js';
import { addRoutes } from '../../../cli/console/routes.js';
import { Watches } from '../../../cli/console/watches.js';
import type { Interceptor } from '../../../infra/local/calls.js';
import { listen } from '../../../infra/local/listen.js';
import { connect, edits, release } from '../../../lib/client/index.js';
import { listSubscriptions } from '../../../lib/client/subscriptions.js';
import { chunks, range } from '../../../lib/collections.js';
import { quarantineFormat } from '../../../lib/formats/index.js';
import { topics } from '../../../lib/names.js';
import { BIN, weir } from '../../support/cli.js';
import { payloadAt, payloads, PLANT } from '../../support/fleet.js';
import { operate, warmUp, type Operator } from '../../support/operator.js';
import { until, useStack } from '../../support/stack.js';

const variables = { ...PLANT.variables, humidity: { unit: '%', flatline: 5 } };
const local = useStack({
  config: { ...PLANT, variables, groups: { kilns: { devices: ['kiln-*'] } } },
});
let operator: Operator;
let web: RunningConsole;
let origin: string;
beforeAll(async () => {
  operator = await operate(local);
  web = await startConsole(operator.stack);
  origin = new URL(web.url).origin;
  await warmUp(local);
  await local.publishReadings('hot', { time: payloadAt('cool-1', 0).time, temperature: 90 });
  await local.publishReadings('broken', 'not JSON');
  await local.drain();
});
afterAll(() => web.close());

/** Unlike `fetch`, this sends any header as it is given. A request with a body is a POST. */
async function askBare(path: string, headers: Record<string, string> = {}, body?: string) {
  const method = body === undefined ? 'GET' : 'POST';
  const [response] = await once(request(origin, { path, method, headers }).end(body), 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const ask = (path: string, headers: Record<string, string> = {}, body?: string) =>
  askBare(path, { authorization: `Bearer ${web.token}`, ...headers }, body);
const own = () => ({ origin, 'content-type': 'application/json' });
const post = (path: string, body: unknown) => ask(path, own(), JSON.stringify(body));
const subscriptions = () => listSubscriptions(operator.stack);

async function callsOf(work: () => Promise<unknown>) {
  const before = local.calls.length;
  await work();
  return local.calls.slice(before).filter(({ caller }) => caller.type === 'operator');
}

describe('its guards', () => {
  test('serve the page on loopback, under a policy that allows only its own files', async () => {
    expect(web.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
    const { status, headers } = await ask('/', { host: `localhost:${new URL(web.url).port}` });
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'.*frame-ancestors 'none'/,
    );
    expect(headers['content-security-policy']).not.toMatch(/unsafe|http|\*/);
  });

  test.each([
    ['host', 'other.example:PORT'],
    ['host', 'localhost.other.example:PORT'],
    ['host', '127.0.0.1:1'],
    ['origin', 'http://other.example:PORT'],
    ['origin', 'http://127.0.0.1:1'],
    ['origin', 'null'],
  ])('refuse the %s %s', async (header, value) => {
    const foreign = { [header]: value.replace('PORT', new URL(web.url).port) };
    expect((await ask('/', foreign)).status).toBe(403);
    expect((await ask('/api/overview', foreign)).status).toBe(403);
    expect((await ask('/api/adopt', { ...own(), ...foreign }, '{}')).status).toBe(403);
  });

  test.each(['cross-site', 'same-site'])('let a %s page link to it, and no more', async (site) => {
    expect((await ask('/', { 'sec-fetch-site': site })).status).toBe(200);
    expect((await ask('/review', { 'sec-fetch-site': site })).status).toBe(200);
    expect((await ask('/console.js', { 'sec-fetch-site': site })).status).toBe(403);
    expect((await ask('/api/overview', { 'sec-fetch-site': site })).status).toBe(403);
  });

  test.each([
    ...['release', 'adopt', 'entities'],
    ...['accept', 'recalibrate', 'retire', 'erase', 'mute', 'unmute', 'observe'],
  ])('let only a POST of JSON %s', async (action) => {
    const path = `/api/${action}`;
    const calls = await callsOf(async () => {
      expect((await ask(path)).status).toBe(404);
      expect((await ask(path, { ...own(), 'content-type': 'text/plain' }, '{}')).status).toBe(415);
    });
    expect(calls).toEqual([]);
  });

  test.each([
    ['/../package.json', undefined, 404, 'no such page'],
    ['/api/series', undefined, 400, 'device'],
    ['/api/quarantine?limit=1000000', undefined, 400, 'limit'],
    ['/api/overview?type=pump', undefined, 422, 'must be one of readings'],
    ['/api/release', '{"ids":', 400, 'not JSON'],
    ['/api/release', '{"ids":[],"force":true}', 400, 'ids'],
    ['/api/adopt', '{}', 422, 'regime'],
    ['/api/health?kind=odd', undefined, 400, 'kind'],
    ['/api/incident?id=x', undefined, 422, 'no incident'],
    ['/api/erase', '{"device":"hot","confirm":"cold"}', 422, 'Nothing was erased'],
    ['/api/mute', '{"group":"attic","minutes":5}', 422, 'no group'],
    ['/api/observe', '{}', 400, 'minutes'],
    ['/api/observe', '{"minutes":1e9}', 400, 'at most a year'],
    ['/api/entities', '{"entity":"<>","k":5}', 422, 'entity'],
  ])('explain what is wrong with %s %s', async (path, body, status, cause) => {
    expect(await ask(path, own(), body)).toMatchObject({
      status,
      text: expect.stringContaining(cause),
    });
  });

  test('refuse a large body', async () => {
    expect((await post('/api/entities', { entity: 'x'.repeat(100_000), k: 5 })).status).toBe(413);
  });
});

describe('its token', () => {
  test('is needed by the page and by every route of the API', async () => {
    const served = ['GET /', 'GET /devices', 'GET /console.js', 'GET /style.css'];
    const app = fastify({ exposeHeadRoutes: false });
    app.addHook('onRoute', ({ method, url }) => void served.push(`${method} ${url}`));
    addRoutes(app, new Connection(operator.stack));
    const open: string[] = [];
    const calls = await callsOf(async () => {
      for (const [method, path] of served.map((route) => route.split(' '))) {
        const { status } = await askBare(path, own(), method === 'POST' ? '{}' : undefined);
        if (status !== 401) open.push(path);
      }
    });
    expect(served).toContain('POST /api/erase');
    expect([open, calls]).toEqual([['/console.js', '/style.css'], []]);
  });

  test('is taken from the query or a bearer header, and a script needs no origin', async () => {
    const json = { 'content-type': 'application/json' };
    const replies = [
      await askBare(`/?token=${web.token}`),
      await askBare(`/api/series?token=${web.token}&device=hot`),
      await askBare('/api/overview', { authorization: `bearer ${web.token}` }),
      await askBare(`/api/observe?token=${web.token}`, json, '{"minutes":null}'),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(JSON.stringify(replies)).not.toMatch(new RegExp(`set-cookie|${web.token}`));
    expect(replies[0].headers['referrer-policy']).toBe('same-origin');
  });

  test('is explained when it is missing, or is not exactly that of this run', async () => {
    const other = await startConsole(operator.stack);
    await other.close();
    expect((await askBare('/')).text).toMatch(/^The console's token is missing.*address/);
    expect((await askBare('/?token=')).text).toMatch(/is missing/);
    for (const wrong of [other.token, web.token.slice(0, -1), `${web.token}0`, '%C3%A9']) {
      for (const reply of [
        await askBare(`/api/overview?token=${wrong}`),
        await askBare('/api/overview', { authorization: `Bearer ${wrong}` }),
      ]) {
        expect(reply).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
        expect(JSON.parse(reply.text).error).toMatch(/token is wrong/);
      }
    }
  });
});

test('a release shows at once, though reads are shared', async () => {
  const listed = async () => JSON.parse((await ask('/api/quarantine?device=hot')).text).items;
  const [entry] = await listed();
  expect(entry).toMatchObject({ reason: 'range', values: [90, null] });
  expect((await post('/api/release', { ids: [entry.id], force: true })).text).toContain(
    '"released"',
  );
  expect(await listed()).toEqual([]);
});

test('a release is no traffic, and leaves the ranking', async () => {
  const hot = payloads('cool-1', 0, 6).map((payload) => ({ time: payload.time, temperature: 86 }));
  await local.publishReadings('oven', hot);
  await local.drain();
  const before = await readOverview(operator.stack);
  const ids = (await operator.refused({ device: 'oven' })).map(({ id }) => id);
  await post('/api/release', { ids: ids.slice(2), force: true });
  await local.drain();
  const { status, activity } = await readOverview(operator.stack);
  const accepted = (periods: typeof activity) => periods.reduce((n, p) => n + p.accepted, 0);
  expect(accepted(activity)).toBe(accepted(before.activity));
  expect(status).toMatchObject({ withheld: before.status.withheld - 4, recent: { perSecond: 0 } });
  expect(status.devices).toContainEqual(
    expect.objectContaining({ device: 'oven', accepted: 6, withheld: 2 }),
  );
  expect(status.devices.map(({ device }) => device)).not.toContain('hot');
});

test('older entries are found behind more than a thousand released ones', async () => {
  const waiting = await operator.refused();
  const hot = payloads('cool-1', 0, 1100).map(({ time }) => ({ time, temperature: 86 }));
  for (const some of chunks(hot, 550)) await local.publishReadings('furnace', some);
  await local.drain();
  const ids = (await operator.refused({ device: 'furnace' })).map(({ id }) => id);
  await release(operator.stack, ids, { force: true });
  const { items: entries } = await readQuarantine(operator.stack, {});
  expect(entries.map(({ id }) => id)).toEqual(waiting.map(({ id }) => id));
  const { points } = await readOverview(operator.stack);
  expect(points.at(-1)).toMatchObject({ id: waiting.at(-1)!.id });
});

test('judging a flat line again refuses it again', async () => {
  await local.publishReadings(
    'flat',
    payloads('cool-1', 0, 12).map((payload) => ({ ...payload, humidity: 55 })),
  );
  await local.drain();
  const { items: entries } = JSON.parse((await ask('/api/matches?reason=flatline')).text);
  const ids = entries.map(({ id }: { id: string }) => id);
  expect(ids.length).toBeGreaterThan(5);
  const results = JSON.parse((await post('/api/release', { ids, force: false })).text);
  expect(results).toMatchObject(ids.map(() => ({ outcome: 'refused' })));
});

test('follows a stack that has moved to another port', async () => {
  const oldPort = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const onward = request(local.endpoint, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward);
  });
  const endpoint = `http://${await listen(oldPort, 0)}`;
  const before = await connect({ stackName: local.stackName, ...local.sdk, endpoint });
  await once(oldPort.close(), 'close');
  const moved = await startConsole(before, { reopen: async () => operator.stack });
  try {
    const overview = async () => (await fetch(moved.url.replace('/?', '/api/overview?'))).json();
    expect(await overview()).toEqual({
      error: expect.stringMatching(/^The stack does not answer/),
    });
    expect(await overview()).toMatchObject({ status: { name: 'plant' } });
  } finally {
    await moved.close();
  }
});

test('a refresh reads a bounded amount of a quarantine that has no end', async () => {
  const [entry] = await operator.refused({ device: 'broken' });
  const data = { B: Buffer.from(quarantineFormat.write(entry)).toString('base64') };
  let served = 0;
  const endless: Interceptor = async (call, next) => {
    const { TableName, Limit } = call.input as { TableName?: string; Limit: number };
    if (call.action !== 'Query' || !/quarantine/i.test(TableName ?? '')) return next(call);
    const key = () => ({ pk: { S: '0' }, sk: { S: String(1e9 - served++) } });
    const Items = range(Limit).map(() => ({
      ...key(),
      data,
      v: { N: String(quarantineFormat.version) },
    }));
    return { status: 200, body: { Items, LastEvaluatedKey: key() } };
  };
  const calls = await callsOf(() =>
    local.intercepting(endless, async () => {
      await readOverview(operator.stack);
      const page = await readQuarantine(operator.stack, { reason: 'none' });
      expect(page).toEqual({ items: [], next: entry.id });
    }),
  );
  expect(served).toBeGreaterThan(4000);
  expect(served).toBeLessThan(7000);
  expect(calls.map(({ action }) => action)).not.toContain('Scan');
});

describe("the fleet's health", () => {
  const read = async (path: string) => JSON.parse((await ask(`/api/${path}`)).text);
  const act = async (path: string, body: object) =>
    JSON.parse((await post(`/api/${path}`, body)).text);
  const open = async (query = '') => (await read(`health?group=kilns${query}`)).items;

  async function overheat(device: string) {
    const sent = payloads('cool-1', 0, 40).map((payload) => ({ ...payload, temperature: 99 }));
    await local.publishReadings(device, sent);
  }
  beforeAll(async () => {
    for (const device of ['kiln-1', 'kiln-2', 'kiln-3']) await overheat(device);
    await local.drain();
  });

  test('lists each incident once, by filter, and draws it', async () => {
    expect((await open()).map(({ device }) => device).sort()).toEqual([
      'kiln-1',
      'kiln-2',
      'kiln-3',
    ]);
    expect(await open('&kind=silent')).toEqual([]);
    const [{ id }] = await open('&device=kiln-1');
    const { points, withheld } = await read(`incident?id=${id}`);
    expect(points).toHaveLength(40);
    expect(withheld.map(({ values }) => values[0])).toEqual(Array(40).fill(99));
    expect((await read('devices?search=KILN&cursor=readings/kiln-2')).items).toMatchObject([
      {
        device: 'kiln-3',
        lastReading: { values: { temperature: 99 } },
        incidents: [{ kind: 'range' }],
      },
    ]);
  });

  test('shows a mute at once, until it is lifted', async () => {
    const [{ from, until: end }] = await act('mute', { group: 'kilns', minutes: 90 });
    expect(end - from).toBe(90 * 60_000);
    expect(await open()).toMatchObject(Array(3).fill({ muted: true }));
    await act('unmute', { group: 'kilns' });
    expect((await read('health')).overrides.mutes).toEqual([]);
  });

  test('accepts, confirms a fault, recalibrates, retires and erases', async () => {
    const [{ id }] = await open('&device=kiln-1');
    expect(await act('accept', { id, resolution: 'real' })).toMatchObject({
      closed: [id],
      released: 40,
    });
    const [{ id: second }] = await open('&device=kiln-2');
    await act('fault', { id: second, note: 'Loose wire' });
    expect(await open('&device=kiln-2')).toMatchObject([{ settled: 'fault' }]);
    const repaired = { device: 'kiln-2', variable: 'temperature' };
    expect(await act('recalibrate', repaired)).toEqual({ closed: [second], released: 0 });
    expect(await edits(operator.stack, repaired)).toMatchObject([
      { as: 'bad', author: userInfo().username, note: 'Loose wire', to: expect.any(Number) },
    ]);
    expect(await act('retire', { device: 'kiln-3' })).toHaveLength(1);
    expect(await open()).toEqual([]);
    await local.drain();
    expect(await act('erase', { device: 'kiln-3', confirm: 'kiln-3' })).toMatchObject({
      quarantined: 40,
    });
    expect(await read('device?device=kiln-3')).toBeNull();
  });

  test('observes for a stated time, and still lists what breaks', async () => {
    await act('observe', { minutes: 60 });
    await overheat('kiln-4');
    await local.drain();
    expect((await read('overview')).gate.observeOnly).toBe(true);
    const [{ id, device }] = await open();
    expect(device).toBe('kiln-4');
    expect(await read(`incident?id=${id}`)).toMatchObject({ points: { length: 40 }, withheld: [] });
    await act('observe', { minutes: null });
    expect((await read('health')).overrides.observeUntil).toBeNull();
  });

  test("draws a device in no group beside others in none, and not a group's", async () => {
    await local.publishReadings('kiln-0', payloadAt('cool-1', 0));
    await overheat('hut');
    await local.drain();
    const [{ id }] = (await read('health?device=hut')).items;
    const peers = (await read(`incident?id=${id}`)).peers.map(({ device }) => device);
    expect(peers).toHaveLength(3);
    expect(peers).not.toContain('kiln-0');
  });
});

describe('a subscription from the search box', () => {
  const terms = { entity: 'pump-7', k: 5 };

  test('is shared by tabs, keeps the facts of earlier windows, and goes when the console closes', async () => {
    const watches = new Watches(operator.stack);
    await Promise.all(range(5).map(() => watches.entities(terms)));
    expect(await subscriptions()).toMatchObject([
      { entity: terms.entity, expiresAt: expect.any(Number) },
    ]);

    const fact = { subject: 'pump-7', property: 'speed', value: 3 };
    await local.publish(topics.facts('plant', 'scada'), fact);
    expect(await until(async () => (await watches.entities(terms)).summaries[0])).toMatchObject({
      facts: [fact],
    });
    await local.publish(topics.facts('plant', 'erp'), { ...fact, property: 'owner', value: 'Ops' });
    const current = async () => (await watches.entities(terms)).summaries[0];
    await until(async () => (await current()).facts.length === 2);
    expect((await current()).facts).toMatchObject([fact, { publisher: 'erp' }]);
    await watches.close();
    expect(await subscriptions()).toEqual([]);
  });

  test('says when it leaves entities out', async () => {
    const watches = new Watches(operator.stack);
    const every = () => watches.entities({ entity: '*', k: 1 });
    expect((await every()).hasLeftOut).toBe(false);
    const facts = range(49).map((i) => ({ subject: `valve-${i}`, property: 'open', value: true }));
    await local.publish(topics.facts('plant', 'scada'), facts);
    await until(async () => (await every()).hasLeftOut);
    expect((await every()).summaries).toHaveLength(48);
    await watches.close();
  });

  test('goes by itself once no page asks for it', async () => {
    await new Watches(operator.stack, 50).entities(terms);
    await until(async () => (await subscriptions()).length === 0);
  });

  test('gives way to a new one beyond a limit', async () => {
    const watches = new Watches(operator.stack);
    for (const i of range(17)) await watches.entities({ ...terms, entity: `pump-${i}` });
    await until(async () => (await subscriptions()).length === 16);
    await watches.close();
  });
});

describe('in observe-only mode', () => {
  const observing = useStack({ config: { ...PLANT, gate: { ...PLANT.gate, observeOnly: true } } });

  test('the ranking and the reject rate show what would have been refused', async () => {
    await warmUp(observing);
    const hot = payloads('cool-1', 0, 50).map((payload) => ({
      time: payload.time,
      temperature: 86,
    }));
    await observing.publishReadings('oven', hot);
    await observing.drain();
    const { status } = await readOverview((await operate(observing)).stack);
    expect(status.devices[0]).toMatchObject({ device: 'oven', rejected: 0, flagged: 50 });
    expect(status.recent.rejectRate).toBe(status.flagged / 250);
  });
});

describe('weir console', () => {
  const args = () => ['console', '--stack', local.stackName];

  test('prints its address, and leaves no subscription behind at Ctrl-C', async () => {
    const env = { ...process.env, ...local.env };
    const child = spawn(process.execPath, [BIN, ...args(), '--json'], { env });
    const exited = once(child, 'exit');
    try {
      const { url, token } = JSON.parse((await once(child.stdout, 'data'))[0]);
      const body = JSON.stringify({ entity: '*', k: 3 });
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      await fetch(new URL('/api/entities', url), { method: 'POST', headers, body });
      expect(await subscriptions()).toHaveLength(1);
    } finally {
      child.kill('SIGINT');
    }
    expect(await exited).toEqual([0, null]);
    expect(await subscriptions()).toEqual([]);
  });

  test('names the flag to change when its port is taken', async () => {
    const result = await weir([...args(), '--port', new URL(web.url).port], { env: local.env });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/in use.*--port/) });
  });
});
