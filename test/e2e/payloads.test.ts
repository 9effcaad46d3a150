import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encode } from 'cborg';
import { release, status } from '../../lib/client/index.js';
import { range } from '../../lib/collections.js';
import { readConfigFile } from '../../lib/ingest/config-file.js';
import { scratchFolder } from '../support/cli.js';
import { START } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { sparkplug, untyped } from '../support/sparkplug.js';
import { startTestStack, useStack, type TestStack } from '../support/stack.js';

const CODEC = `function decodeUplink({ bytes }) {
  if (bytes[0] === 0xfe) for (;;);
  if (bytes[0] === 0xfd) throw new Error('bad checksum');
  return { data: { temperature: bytes[0] / 10 } };
}`;
const LATER = START + 86_400_000;
const CONFIG = {
  name: 'plant',
  variables: { temperature: { unit: '°C' }, humidity: { unit: '%' } },
  // These tests are about reading, so every readable reading is stored.
  gate: { warmup: 200, observeOnly: true },
};

/** The files are gone before the stack starts, so only what was bundled can be in use. */
function withCodec(config: object) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  writeFileSync(join(folder, 'codec.js'), CODEC);
  writeFileSync(join(folder, 'weir.config.json'), JSON.stringify(config));
  const { input } = readConfigFile(join(folder, 'weir.config.json'));
  rmSync(folder, { recursive: true });
  return input;
}

async function valuesOf(operator: Operator, device: string) {
  return (await operator.stored({ device })).map(({ values }) => Object.values(values));
}

describe('a mixed fleet', () => {
  const topic = ['esp/{device}/sensor/{variable}/state', 'raw/{device}', 'spBv1.0/#'];
  const local = useStack({
    config: withCodec({
      ...CONFIG,
      partitions: [{ name: 'p1', topic }, 'p2'],
      payload: { decoder: 'codec.js', ignoreTopics: ['raw/bridge'] },
    }),
  });
  let operator: Operator;
  beforeAll(async () => {
    operator = await operate(local);
    await warmUp(local);
  });

  test('is read from its own topics and formats, and its housekeeping is not', async () => {
    const metric = { alias: 1, type: 'Int32' };
    await local.publish('esp/hall/sensor/humidity/state', '45');
    await local.publish('raw/meter', `air temperature=20.5,humidity=55i ${LATER}000000`);
    await local.publish('raw/bridge', 'online');
    await local.publish(
      'spBv1.0/g/NBIRTH/edge',
      sparkplug(LATER, [{ ...metric, name: 'temperature', value: 20 }]),
    );
    await local.drain();
    await local.publish('spBv1.0/g/NDATA/edge', untyped(LATER + 1, [{ ...metric, value: -12 }]));
    await local.drain();

    expect(await valuesOf(operator, 'hall')).toEqual([[null, 45]]);
    expect(await valuesOf(operator, 'meter')).toEqual([[20.5, 55]]);
    expect(await valuesOf(operator, 'g/edge')).toEqual([
      [20, null],
      [-12, null],
    ]);
    expect(await operator.refused()).toEqual([]);
  });

  test('loses only the messages on which its decoder fails, and release runs the decoder too', async () => {
    for (const byte of [0xfe, 0xfd, 205]) await local.publish('raw/probe', Buffer.from([byte]));
    await local.publish('raw/eui', { deviceInfo: { devEui: 'eui' }, fPort: 2, data: 'yA==' });
    await local.drain();

    expect(await valuesOf(operator, 'probe')).toEqual([[20.5, null]]);
    expect(await valuesOf(operator, 'eui')).toEqual([[20, null]]);
    const refused = await operator.refused();
    expect(refused.map(({ reason }) => reason)).toEqual(['decoder', 'decoder']);
    const { id } = refused.find(({ detail }) => detail.includes('bad checksum'));
    expect(await release(operator.stack, [id])).toMatchObject([
      { outcome: 'refused', detail: expect.stringContaining('bad checksum') },
    ]);
  });
});

describe('messages that are easily misread', () => {
  const config = {
    ...CONFIG,
    variables: { ...CONFIG.variables, battery: {} },
    partitions: [{ name: 'p1', topic: 'application/+/device/+/event/+' }],
    payload: { gateways: ['gw-*'] },
  };
  const dataDir = scratchFolder();
  let local: TestStack;
  let operator: Operator;
  afterAll(() => local?.stop());
  beforeAll(async () => {
    local = await startTestStack({ config, dataDir });
    operator = await operate(local);
    await warmUp(local);
  });

  test("a wrapper's own value is stored, and so is each reading in it", async () => {
    const readings = range(50).map((i) => ({ time: LATER + i * 1000, temperature: 20 }));
    await local.publishReadings('logger', { device: 'logger', battery: 90, readings });
    await local.drain();
    const stored = await valuesOf(operator, 'logger');
    expect(stored).toEqual([...readings.map(() => [20, null, null]), [null, null, 90]]);
  });

  test('no series passes for a resend of another', async () => {
    const rooms = ['hall', 'office', 'attic'];
    const line = (tags: string) => `temperature,${tags},unit=°F value=68 ${LATER}000000`;
    await local.publishReadings(
      'pi',
      rooms.map((room) => line(`host=pi,location=${room}`)).join('\n'),
    );
    for (const room of rooms) await local.publishReadings('esp', line(`location=${room}`));
    await local.drain();
    for (const room of rooms) {
      expect(await valuesOf(operator, `pi/location=${room}`)).toEqual([[20, null, null]]);
    }
    const stored = await operator.stored({ device: 'esp' });
    expect(stored.map(({ tags }) => tags.location).sort()).toEqual(rooms.toSorted());
  });

  test("a network server's events are ignored and counted", async () => {
    const deviceInfo = { devEui: 'e1' };
    const topic = 'application/7/device/e1/event';
    await local.publish(`${topic}/join`, { deviceInfo, devAddr: '00189440' });
    await local.publish(`${topic}/up`, { deviceInfo, fPort: 0, data: '' });
    await local.publish(`${topic}/up`, { deviceInfo, fPort: 2, object: { temperature: 5 } });
    await local.drain();
    expect(await valuesOf(operator, 'e1')).toEqual([[5, null, null]]);
    expect(await status(operator.stack)).toMatchObject({ ignored: 2, invalid: 0 });
  });

  test('what a device says of another waits in the quarantine until it is made a gateway', async () => {
    const about = (device: string) => ({ device, time: LATER, temperature: 20 });
    await local.publishReadings('gw-1', about('valve'));
    await local.publishReadings('roof', [about('roof'), about('boiler')]);
    await local.drain();
    expect(await valuesOf(operator, 'valve')).toHaveLength(1);
    expect(await valuesOf(operator, 'roof')).toHaveLength(1);
    expect(await valuesOf(operator, 'boiler')).toEqual([]);
    expect((await operator.stack.devices.read('boiler')).lastSeen).toBe(0);

    const [entry, ...others] = await operator.refused();
    expect([entry, others]).toMatchObject([{ reason: 'other-device', device: 'roof' }, []]);
    expect(await release(operator.stack, [entry.id])).toMatchObject([
      { outcome: 'refused', detail: expect.stringContaining('payload.gateways') },
    ]);

    await local.stop();
    local = await startTestStack({
      config: { ...config, payload: { gateways: ['roof'] } },
      dataDir,
    });
    operator = await operate(local);
    expect(await release(operator.stack, [entry.id])).toMatchObject([{ outcome: 'released' }]);
    await local.drain();
    expect(await valuesOf(operator, 'boiler')).toEqual([[20, null, null]]);
  });

  test('a forced release credits a reading to the device that its payload names', async () => {
    const readings = [{ time: LATER, temperature: 7 }];
    await local.publishReadings('porch', { device: 'pump', readings });
    await local.drain();
    const [entry] = await operator.refused();
    expect(entry).toMatchObject({ reason: 'other-device', device: 'porch' });
    await release(operator.stack, [entry.id], { force: true });
    await local.drain();
    expect(await valuesOf(operator, 'pump')).toEqual([[7, null, null]]);
    expect(await valuesOf(operator, 'porch')).toEqual([]);
  });
});

test('a stack that names CBOR reads it', async () => {
  const local = await startTestStack({
    config: { ...CONFIG, partitions: ['p1'], payload: { format: 'cbor' } },
  });
  try {
    await warmUp(local);
    await local.publishReadings('mote', encode({ temperature: 20.5, humidity: 55 }));
    await local.drain();
    expect(await valuesOf(await operate(local), 'mote')).toEqual([[20.5, 55]]);
  } finally {
    await local.stop();
  }
});

test('a gate and its layer, without plugins, are under 1.5 MB', () => {
  const sizes = (folder: string) =>
    readdirSync(folder)
      .filter((file) => !file.startsWith('plugin-'))
      .map((file) => statSync(join(folder, file)).size);
  const files = sizes('dist/bundles/layer');
  expect(files.reduce((sum, size) => sum + size)).toBeLessThan(1_500_000);
});
