import { partitionRules } from '../../../../lib/aws/rules.js';
import { tagNames } from '../../../../lib/config/config.js';
import { encodeReadings, topicLevel } from '../../../../lib/ingest/payloads/index.js';
import { configWith, decoderWith, SHAPES, TEN } from './support.js';

const AT = '2026-01-05T10:00:00Z';
const both = { temperature: 21.5, humidity: 40 };
const decode = decoderWith();
const on = (topic, payload = {}) => ({ partitions: [{ name: 'north', topic }], payload });

describe('topics', () => {
  const TEMPLATES = ['esp/{site}/{device}/{variable}/state', 'zigbee2mqtt/#'];
  const ignoreTopics = ['zigbee2mqtt/bridge/#', 'zigbee2mqtt/+/set'];
  const read = decoderWith(on(TEMPLATES, { ignoreTopics }));

  test.each(['45', '45 %', '"45"', { value: 45 }, { humidity: 45 }])(
    'name the variable of %j',
    (sent) => {
      expect(read(sent, 'esp/york/hall/humidity/state')).toEqual([
        { device: 'hall', time: null, values: [null, 45], tags: { site: 'york' } },
      ]);
    },
  );

  test('are each read by their own template, or ignored', () => {
    expect(read(both, 'zigbee2mqtt/hall')).toMatchObject([{ device: 'hall' }]);
    expect([read(both, 'zigbee2mqtt/hall/set'), read('x', 'zigbee2mqtt/bridge/logging')]).toEqual([
      [],
      [],
    ]);
  });

  test('keep the names of their rules when another is added', () => {
    const rules = (topic) => partitionRules('plant', configWith(on(topic)).partitions[0]);
    expect(rules(TEMPLATES)[1]).toMatchObject({
      name: 'weir_plant_fleet_north',
      filter: 'esp/+/+/+/state',
    });
    expect(rules([TEMPLATES[0], 'new/+', TEMPLATES[1]])).toEqual(
      expect.arrayContaining(rules(TEMPLATES)),
    );
  });

  test('have at most 256 bytes, and no tag that is also a variable', () => {
    expect(() => configWith(on(`${'é'.repeat(128)}/+`))).toThrow('at most 256 bytes');
    expect(() => configWith(on('a/{humidity}'))).toThrow('a tag has the same name');
    expect(tagNames(configWith(on(TEMPLATES, { tags: ['fw'] })))).toEqual(['site', 'fw']);
  });
});

describe('one value', () => {
  const state = {
    entity_id: 'sensor.hall_temperature',
    state: '59',
    attributes: { unit_of_measurement: '°F', device_class: 'temperature' },
    last_updated: AT,
  };
  const value = { value: { doubleValue: 15 }, timestamp: { timeInSeconds: TEN / 1000 } };
  const entry = { propertyAlias: 'hall/temperature', propertyValues: [value] };

  test.each([
    [{ device: 'hall', time: AT, name: 'temperature', value: 59, unit: '°F' }, {}],
    [
      { device: 'hall', time: AT, m: { k: 'temperature', v: 15 } },
      { variable: 'm.k', value: 'm.v' },
    ],
    [state, {}],
    [state, { variable: 'attributes.device_class', value: 'state' }],
    [{ event_type: 'state_changed', event_data: { new_state: state } }, {}],
    [entry, {}],
    [{ entries: [entry] }, { format: 'sitewise' }],
  ])('is read from %j with %j', (sent, payload) => {
    expect(decoderWith({ payload })(sent)).toEqual([
      { device: 'hall', time: TEN, values: [15, null] },
    ]);
  });

  test("keeps SiteWise's quality", () => {
    expect(decode({ ...entry, propertyValues: [{ ...value, quality: 'BAD' }] })).toMatchObject([
      { values: [15, null], inputFindings: [{ quality: 'bad', reason: 'sender' }] },
    ]);
  });

  test('is not renamed where `value` is itself a variable', () => {
    const read = decoderWith({ variables: { value: {}, humidity: {} } });
    expect(read({ name: 'humidity', value: 4 })).toMatchObject([{ values: [4, null] }]);
  });
});

describe('records', () => {
  test.each([
    [
      { records: 'meters', device: 'meter' },
      {
        ts: TEN,
        meters: [
          { meter: 'a', humidity: 1 },
          { meter: 'b', heat: 2 },
        ],
      },
    ],
    [{ records: '*' }, { ts: TEN, a: { humidity: 1 }, b: { heat: 2 } }],
    [
      { records: 'bus.probes.*' },
      { bus: { ts: TEN, probes: { a: { humidity: 1 }, b: { heat: 2 } } } },
    ],
  ])('%j are devices, and one that is refused can be read again', (payload, sent) => {
    const [first, second] = decoderWith({ payload })(sent);
    expect(first).toEqual({ device: 'a', time: TEN, values: [null, 1] });
    expect(decoderWith({ payload, variables: { heat: {} } })(second.payload)).toEqual([
      { device: 'b', time: TEN, values: [2] },
    ]);
  });
});

describe('device, id and tags', () => {
  test('a template names the device, and fields become tags', () => {
    const read = decoderWith({ payload: { device: '{model}-{id}', tags: { fw: 'meta.fw' } } });
    expect(read({ model: 'Acurite', id: 4711, meta: { fw: 3 }, ...both })).toEqual([
      { device: 'Acurite-4711', time: null, values: [21.5, 40], tags: { fw: '3' } },
    ]);
  });

  test('tags are kept whole, however many, or else the reading is refused for their size', () => {
    const read = decoderWith({ payload: { device: 'host', tags: ['note', 'zones'] } });
    const note = 'x'.repeat(300);
    expect(read({ note, zones: [1, 2], ...both })[0].tags).toEqual({ note, zones: '[1,2]' });
    const many = Array.from({ length: 20 }, (_, i) => `t${i}=a`);
    expect(Object.keys(read(`air,host=pi,${many} temperature=1`)[0].tags)).toHaveLength(20);
    expect(read({ note: 'x'.repeat(9000), ...both })).toMatchObject([
      { reason: 'too-large', detail: expect.stringContaining('tags') },
    ]);
  });

  test('a channel is no id, unless the configuration says so', () => {
    expect(decode({ id: 0, ...both })[0]).not.toHaveProperty('id');
    expect(decoderWith({ payload: { id: 'id' } })({ id: 0, ...both })).toMatchObject([{ id: '0' }]);
  });

  test.each([
    ['other', 'd1', 'd1'],
    [null, 'd1', 'd1'],
    ['a/b', topicLevel('a/b'), 'a/b'],
    ['x'.repeat(200), topicLevel('x'.repeat(200)), 'x'.repeat(200)],
  ])('with `device: false`, $weir speaks only for its topic (%#)', (device, level, expected) => {
    const sent = encodeReadings(configWith(), [{ device, time: TEN, values: [1, 2] }]);
    const read = decoderWith({ payload: { device: false } });
    expect(read(sent, `weir/plant/readings/north/${level}`)).toMatchObject([{ device: expected }]);
  });

  test.each([
    { id: 'm-124', device: 'a', battery: { type: 'AA', value: 3 }, ...both },
    { device: 'a', state: { desired: 'on' }, ...both },
    { device: 'a', state: { desired: { temperature: 18 }, reported: both } },
  ])('%j keeps its device', (sent) => {
    expect(decode(sent)).toMatchObject([{ device: 'a', values: [21.5, 40] }]);
  });
});

describe('LoRaWAN servers and Telegraf', () => {
  const EUI = '0102030405060708';
  const radio = [{ rssi: -70, time: AT }];
  const point = { name: 'air', tags: { host: EUI }, fields: both, timestamp: TEN / 1000 };
  const read = decoderWith({ variables: { temperature: {}, humidity: {}, rssi: {} } });

  test.each([
    { deviceInfo: { devEui: EUI }, time: AT, object: both, rxInfo: radio },
    { devEUI: EUI, object: both, rxInfo: radio },
    { devEUI: 'AQIDBAUGBwg=', publishedAt: AT, objectJSON: JSON.stringify(both), rxInfo: [] },
    { dev_eui: EUI, id: 'uuid', reported_at: TEN, decoded: { payload: both }, hotspots: radio },
    {
      WirelessDeviceId: 'w',
      PayloadData: both,
      WirelessMetadata: { LoRaWAN: { DevEui: EUI, Timestamp: AT, Gateways: radio } },
    },
    point,
    { metrics: [point] },
  ])('%j', (sent) => {
    expect(read(sent)).toEqual([{ device: EUI, time: TEN, values: [21.5, 40, null] }]);
  });

  test("a topic's {device} beats a guess", () => {
    expect(decoderWith(on('t/{device}'))(point, 't/a')).toMatchObject([{ device: 'a' }]);
  });
});

describe('NGSI', () => {
  test("Orion-LD's notification keeps its entities apart", () => {
    const data = [SHAPES.ngsiLd, { ...SHAPES.ngsiLd, id: 'urn:ngsi-ld:Room:8' }];
    const results = decode({ metadata: {}, body: { type: 'Notification', data } });
    expect(results.map(({ device }) => device)).toEqual(data.map(({ id }) => id));
  });

  test("version 2's metadata gives the unit and the time", () => {
    const metadata = { unitCode: { type: 'Text', value: 'FAH' }, TimeInstant: { value: AT } };
    expect(
      decode({ id: 'r', type: 'Room', temperature: { type: 'Number', value: 59, metadata } }),
    ).toEqual([{ device: 'r', time: TEN, values: [15, null] }]);
  });

  test('each instance of an attribute keeps its own time', () => {
    const temperature = [
      { value: 2, observedAt: AT },
      { value: 1, observedAt: '2026-01-05T09:00:00Z' },
    ];
    expect(
      decode({ id: 'urn:ngsi-ld:Room:7', temperature, humidity: { value: 40 } }),
    ).toMatchObject([
      { time: TEN, values: [2, 40] },
      { time: TEN - 3_600_000, values: [1, null] },
    ]);
  });
});

describe('SenML', () => {
  test.each([
    ['/100', 40],
    ['/1000', 400],
    ['/', 0.4],
    ['%', 40],
  ])('reads the unit %s', (u, v) => {
    expect(decode([{ n: 'humidity', u, v }])).toMatchObject([{ values: [null, 40] }]);
  });

  test.each([{ scale_: 10 }, { bver: 11 }])('refuses a pack with %j', (more) => {
    expect(decode([...SHAPES.senml, { n: 'x', v: 1, ...more }])).toMatchObject([
      { reason: 'malformed' },
    ]);
  });
});
