import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encode } from 'cborg';
import { release } from '../../lib/client/index.js';
import { readConfigFile } from '../../lib/config-file.js';
import { START } from '../support/fleet.js';
import { operate, warmUp, type Operator } from '../support/operator.js';
import { sparkplug, untyped } from '../support/sparkplug.js';
import { startTestStack, useStack } from '../support/stack.js';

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
    await local.publish('raw/lns', { deviceInfo: { devEui: 'eui' }, fPort: 2, data: 'yA==' });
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

test('a gate and its layer, without plugins, are under 1 MB', () => {
  const sizes = (folder: string) =>
    readdirSync(folder)
      .filter((file) => !file.startsWith('plugin-'))
      .map((file) => statSync(join(folder, file)).size);
  const files = [...sizes('dist/bundles/layer'), ...sizes('dist/bundles/functions/gate')];
  expect(files.reduce((sum, size) => sum + size)).toBeLessThan(1_000_000);
});
