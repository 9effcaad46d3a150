import fc from 'fast-check';
import { parseConfig } from '../../../../lib/config/config.js';
import { propose } from '../../../../lib/ingest/discovery/index.js';
import { overlap } from '../../../../lib/topic-filter.js';
import { bytesOf, FLEETS, rounds, type Sent } from './fleets.js';

const proposalFor = (...fleets) => propose(rounds(...fleets), ['1']);
const summary = ({ templates, devices, input: { variables, payload } }) => ({
  topic: templates.join(),
  devices,
  variables,
  payload,
});
const typesOf = (...sent: Sent[]) => proposalFor(() => sent).types.map(summary);

const EXPECTED = {
  esphome: {
    topic: 'esp/{device}/+/{variable}/state',
    devices: 2,
    variables: {
      humidity: { unit: '%' },
      wind_direction: { type: 'angle' },
      door: { type: 'binary' },
    },
    ignored: ['esp/+/debug', 'esp/+/status', 'homeassistant/+/+/+/config'],
  },
  zigbee: {
    topic: 'zigbee2mqtt/{device}',
    devices: 3,
    variables: {
      temperature: {},
      battery: {},
      power: {},
      energy: { type: 'counter' },
      state: { type: 'binary' },
    },
    ignored: ['zigbee2mqtt/bridge/#', 'zigbee2mqtt/+/availability', 'zigbee2mqtt/+/set'],
  },
  tasmota: {
    topic: 'tele/{device}/SENSOR',
    devices: 2,
    variables: { 'AM2301.Temperature': { unit: '°F' } },
    ignored: ['tele/+/LWT', 'tele/+/STATE'],
  },
  named: {
    topic: 'pumps/{site}/{device}',
    devices: 3,
    variables: { flow: { unit: 'l/min' }, pressure: { unit: 'bar' } },
    payload: { variable: 'name', value: 'value' },
  },
  records: {
    topic: 'plant/meters',
    devices: 2,
    variables: { E: {} },
    payload: { records: 'meters', device: 'meter', time: 'sent' },
  },
  keyed: { topic: 'onewire/data', devices: 2, variables: { temp: {} }, payload: { records: '*' } },
  shelly: { topic: '{device}/status/switch:0', devices: 1, variables: { apower: {} } },
  radio: {
    topic: 'rtl_433/events',
    devices: 2,
    variables: { temperature_C: {} },
    payload: { device: '{model}-{id}' },
  },
  chirpstack: {
    topic: 'application/7/device/{device}/event/up',
    devices: 2,
    variables: { moisture: {} },
    payload: { format: 'lorawan' },
  },
  influx: {
    topic: 'telegraf/metrics',
    devices: 2,
    variables: { kw: {} },
    payload: { format: 'influx', tags: ['site'] },
  },
  cbor: {
    topic: 'motes/{device}',
    devices: 2,
    variables: { lux: {} },
    payload: { format: 'cbor' },
  },
  homeAssistant: {
    topic: 'ha/events',
    devices: 2,
    variables: { humidity: { unit: '%' } },
    payload: { format: 'home-assistant' },
  },
  sparkplug: {
    topic: 'spBv1.0/works/#',
    devices: 1,
    variables: { level: { unit: 'mm' } },
    payload: { format: 'sparkplug' },
  },
};

it.each(Object.keys(FLEETS))('proposes a type for %s alone', (fleet) => {
  const { types, ignored, unread } = proposalFor(FLEETS[fleet]);
  const { ignored: filters = [], ...type } = EXPECTED[fleet];
  expect(types.map(summary)).toEqual([type]);
  expect(ignored.map(({ filter }) => filter)).toEqual(filters);
  expect(unread).toEqual([]);
});

it('proposes the same types for all the fleets on one broker', () => {
  const { types, unread } = proposalFor(...Object.values(FLEETS));
  const alone = Object.values(FLEETS).flatMap((fleet) => proposalFor(fleet).types.map(summary));
  // A wildcard in the first level would take in the pumps' topics too.
  alone.find(({ topic }) => topic === EXPECTED.shelly.topic).topic =
    'shellyplug-a1/status/switch:0';
  expect(new Set(types.map(summary))).toEqual(new Set(alone));
  expect(unread).toEqual([]);
});

it('knows housekeeping by what it says, and readings whatever their topic is called', () => {
  const { types, ignored } = proposalFor(() => [
    ['farm/a/status', { moisture: 31 }],
    ['farm/a/link', 'connected'],
    ['farm/a/out', { severity: 'warning', text: 'low memory' }],
    ['farm/bridge/strain', '4'],
  ]);
  expect(ignored).toEqual([
    { filter: 'farm/+/link', purpose: 'availability' },
    { filter: 'farm/+/out', purpose: 'logs' },
  ]);
  expect(types.flatMap(({ input }) => Object.keys(input.variables)).sort()).toEqual([
    'moisture',
    'strain',
  ]);
});

it('keeps apart devices of one name at two sites', () => {
  const topics = ['x/north/p1', 'x/north/p2', 'x/south/p1'];
  expect(typesOf(...topics.map((topic): Sent => [topic, { t: 1 }]))).toMatchObject([
    { topic: 'x/{device}/{device}', devices: 3 },
  ]);
});

it('finds a device in the first level, and a variable before the device', () => {
  expect(
    typesOf(['a/sensor/co2/state', '1'], ['b/sensor/co2/state', '2'], ['c/sensor/foo/state', '2']),
  ).toMatchObject([{ topic: '{device}/sensor/{variable}/state', devices: 3 }]);
  expect(typesOf(['x/humidity/a', '1'], ['x/temperature/b', '2'])).toMatchObject([
    { topic: 'x/{variable}/{device}', devices: 2 },
  ]);
});

it.each<[string, string[], Sent[]]>([
  [
    '{device}/+/{variable}/state',
    ['co2', 'relay'],
    [
      ['a/sensor/co2/state', '1'],
      ['a/switch/relay/state', 'ON'],
    ],
  ],
  [
    'x/{device}/{variable}',
    ['co2', 'foo'],
    [
      ['x/a/co2', { value: 1 }],
      ['x/a/foo', { value: 1 }],
    ],
  ],
  [
    'x/{device}',
    ['t'],
    ['a1', 'b2'].map((id) => [`x/${id}`, [{ bn: `urn:dev:${id}:`, n: 't', v: 1 }]]),
  ],
  [
    'x/{device}',
    ['action', 't'],
    [
      ['x/a', { t: 1, model: 'TH' }],
      ['x/b', { action: 'single', linkquality: 4 }],
    ],
  ],
])('proposes %s with %j', (template, names, sent) => {
  const { types, unread } = proposalFor(() => sent);
  expect(
    types.map(({ templates, input }) => [templates, Object.keys(input.variables).sort()]),
  ).toEqual([[[template], names]]);
  expect(unread).toEqual([]);
});

it('lists the topics of formats that share a filter', () => {
  expect(typesOf(['x/a', { t: 1 }], ['x/b', { t: 1 }], ['x/c', 'air h=1'])).toMatchObject([
    { topic: 'x/a,x/b', devices: 2 },
    { topic: 'x/c', devices: 1 },
  ]);
});

describe('gateways', () => {
  const behind = (gateway: string): Sent[] =>
    [1, 2, 3].map((n) => [`plant/${gateway}/data`, { device: `${gateway}.${n}`, t: n }]);
  const alone = (device: string): Sent => [`plant/${device}/data`, { device, t: 1 }];
  const many = Array.from({ length: 12 }, (_, n) => `box-${n + 10}`);

  it.each<[string, Sent[], string[] | undefined, number]>([
    ['none', [alone('a'), alone('b')], undefined, 2],
    ['one beside devices', [...behind('roof'), alone('a')], ['roof'], 4],
    [
      'one beside devices that give no name',
      [...behind('roof'), ['plant/a/data', { t: 1 }]],
      ['roof'],
      4,
    ],
    ['those that are called so', [...behind('gw-1'), ...behind('gw-2')], ['gw-1', 'gw-2'], 6],
    ['a pattern for many', [...many.flatMap(behind), alone('a')], ['box-*'], 37],
    ['no pattern that takes in a device', [...many.flatMap(behind), alone('box-7')], many, 37],
    [
      'one whose devices are guessed',
      [['plant/gw-1/data', 'air,host=a t=1\nair,host=b t=1']],
      ['gw-1'],
      2,
    ],
  ])('proposes %s', (_, sent, gateways, devices) => {
    const { types, unread } = proposalFor(() => sent);
    expect(types.map(summary)).toMatchObject([{ topic: 'plant/{device}/data', devices }]);
    expect([types[0].input.payload?.gateways, unread]).toEqual([gateways, []]);
  });
});

it('names a lone value by its measurement, and makes a device of each series', () => {
  const lines = ['hall', 'attic'].flatMap((room) => [
    `temperature,host=pi,room=${room},unit=°F value=70`,
    `humidity,host=pi,room=${room},unit=% value=40`,
  ]);
  expect(typesOf(['telegraf/pi', lines.join('\n')])).toEqual([
    {
      topic: 'telegraf/{device}',
      devices: 2,
      variables: { temperature: { unit: '°F' }, humidity: { unit: '%' } },
      payload: { format: 'influx', tags: ['room'] },
    },
  ]);
});

it("takes a network server's events for housekeeping, and ignores no topic of uplinks", () => {
  const { types, ignored, counts, unread } = proposalFor(FLEETS.chirpstack, () => [
    ['application/7/device/c3/event/up', { deviceInfo: { devEui: 'c3' }, fPort: 0 }],
    ['application/7/device/a1/event/up', { deviceInfo: { devEui: 'a1' }, margin: 7 }],
  ]);
  expect(types.map(summary)).toEqual([EXPECTED.chirpstack]);
  expect([ignored, unread, counts]).toEqual([[], [], { read: 24, housekeeping: 24 }]);
});

it("reads a wrapper's own value beside its list", () => {
  const { types, unread } = proposalFor((round) => [
    [
      'x/a',
      {
        device: 'a',
        battery: 90,
        readings: [1, 2].map((n) => ({ ts: 2e9 + 2 * round + n, t: n })),
      },
    ],
  ]);
  expect([Object.keys(types[0].input.variables).sort(), unread]).toEqual([['battery', 't'], []]);
});

it('counts and explains what would not be read', () => {
  const { counts, unread } = proposalFor((round) => [
    ['x/a', round < 9 ? { t: round } : '{"t": 1'],
    ['raw/a', Buffer.from([0xff, 0xfe])],
  ]);
  expect(counts).toEqual({ read: 9, housekeeping: 0 });
  expect(unread).toEqual([
    { topic: 'raw/a', messages: 12, problem: expect.stringContaining('payload.decoder') },
    { topic: 'x/a', messages: 3, problem: expect.stringContaining('JSON') },
  ]);
});

it('gives a valid configuration for any traffic, and accounts for every message', () => {
  const level = fc.constantFrom(
    'a',
    'b',
    'temp',
    'state',
    'set',
    '',
    "o'k",
    '{x}',
    'readings',
    '7',
    'é',
    'spBv1.0',
    '$SYS',
  );
  const topic = fc
    .array(level, { minLength: 1, maxLength: 4 })
    .map((levels) => levels.join('/') || 'a');
  const payload = fc.oneof(
    fc.constantFrom(
      '1',
      'online',
      { t: 1 },
      { site: 'a', t: 1 },
      { name: 'temp', value: 1 },
      'm,site=a t=1',
    ),
    fc.json({ maxDepth: 3 }),
    fc.uint8Array(),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(topic, payload), { maxLength: 25 }), (sent) => {
      const heard = sent.map(([topic, payload]) => ({
        topic,
        payload: bytesOf(payload),
        receivedAt: 0,
      }));
      const { types, ignored, counts, unread } = propose(heard, ['1']);
      const lost = unread.reduce((sum, { messages }) => sum + messages, 0);
      expect(counts.read + counts.housekeeping + lost).toBe(heard.length);
      const claimed = types.flatMap(({ problems }) => [...problems.keys()]);
      expect(new Set(claimed).size).toBe(claimed.length);
      expect(
        claimed.filter(({ topic }) => ignored.some(({ filter }) => overlap(filter, topic))),
      ).toEqual([]);
      if (types.length === 0) return;
      const deviceTypes = Object.fromEntries(types.map(({ name, input }) => [name, input]));
      parseConfig({
        name: 'a',
        deviceTypes,
        payload: { ignoreTopics: ignored.map(({ filter }) => filter) },
      });
    }),
    { seed: 12, numRuns: 150 },
  );
});
