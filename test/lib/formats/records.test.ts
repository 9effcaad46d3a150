import { decode } from '@msgpack/msgpack';
import { readFileSync } from 'node:fs';
import { inflateRawSync } from 'node:zlib';
import { parseConfig } from '../../../lib/config/config.js';
import { newHistory } from '../../../lib/model/history.js';
import { newSensor } from '../../../lib/model/sensor.js';
import { packJson } from '../../../lib/formats/encodings.js';
import { DamagedRecordError, NewerRecordError } from '../../../lib/formats/format.js';
import * as formats from '../../../lib/formats/index.js';
import {
  checkpointFormat,
  deviceFormat,
  itemsFormat,
  shardMessageFormat,
} from '../../../lib/store/shards/formats/index.js';
import { decodeDelta, encodeDelta } from '../../../lib/formats/model/index.js';
import { blockFormat } from '../../../lib/formats/blocks.js';
import { emptyOverview, withUpdates } from '../../../lib/model/tally/overview.js';
import { Tally } from '../../../lib/model/tally/tally.js';
import { storedAgain } from '../../support/device.js';
import { PLANT } from '../../support/fleet.js';

const { configFormat, deltaFormat } = formats;
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

const shardFormats = { checkpointFormat, deviceFormat, itemsFormat, shardMessageFormat };

test.each(Object.entries({ ...formats, ...shardFormats }))(
  '%s tells a newer record from a damaged one',
  (_, format) => {
    expect(() => format.read(format.version + 1, null)).toThrow(NewerRecordError);
    expect(() => format.read(format.version, null)).toThrow(DamagedRecordError);
  },
);

test("a new version of the model's delta comes with a new version of the item that holds it", () => {
  const modelVersionByItemVersion = { 1: 1, 2: 2, 3: 2, 4: 2 };
  const delta = decodeDelta(readFileSync('test/fixtures/v1/gate/delta.msgpack'));
  expect(decode(encodeDelta(delta))[0]).toBe(modelVersionByItemVersion[deltaFormat.version]);
});

test("a device's state keeps every field of its sensors", () => {
  const fields = Object.keys(newSensor(0, 0, null)).map((name, i) => [name, i + 0.1]);
  const history = { ...newHistory(), sensors: [Object.fromEntries(fields)] };
  expect(storedAgain({ history }).history).toEqual(history);
});

test("a sensor's fields keep their places, and more of them make a new version of `deviceFormat`", () => {
  const addedByVersion = [
    `key readings time interval last lastStep trusted faults low middle high largeStep resolution
     largestJump run longestRun atLimit stuckAt resting roughness noisy shift visited drift leap
     spiked repeatsSince resetAt dark runUp`,
  ];
  expect(Object.keys(newSensor(0, 0, null))).toEqual(addedByVersion.join(' ').match(/\w+/g));
  expect(deviceFormat.version).toBe(addedByVersion.length);
});

test('a block whose columns differ in length is damaged', () => {
  const { tables } = JSON.parse(readFileSync('test/fixtures/v1/stack.json', 'utf8'));
  const bytes = Buffer.from(tables.readings[0].data.B, 'base64');
  const columns = JSON.parse(inflateRawSync(bytes).toString());
  expect(blockFormat.read(1, bytes)).toHaveLength(columns.times.length);
  columns.values[0].pop();
  expect(() => blockFormat.read(1, packJson(columns))).toThrow(DamagedRecordError);
});

test("an earlier release's block keeps its marks, tags and units, in the table and on both queues", () => {
  const block = {
    ...{ source: 's', partition: 'north', device: 'd', ordinal: 0, receivedAt: 5 },
    ...{
      variables: ['a', 'b'],
      times: [1, 2],
      scores: [0, 0],
      values: [
        [1, 1],
        [null, 2],
      ],
    },
    marks: [[['b', 'bad', 'stuck', true]], [[0], []]],
    tags: [
      [{ site: 'x' }, null],
      [0, 1],
    ],
    ...{ units: [null, '°C'], ownUnits: [null, ['m', '°F']] },
  };
  const marks = [{ variable: 'b', quality: 'bad', reason: 'stuck', withheld: true }];
  const readings = [
    { time: 1, values: { a: 1, b: null }, marks, tags: { site: 'x' }, units: { b: '°C' } },
    { time: 2, values: { a: 1, b: 2 }, units: { a: 'm', b: '°F' } },
  ];
  const message = { partition: 'north', blocks: [block], health: [] };
  expect(blockFormat.read(3, packJson(block))).toMatchObject(readings);
  expect(formats.storeFormat.read(3, { kind: 'store', ...message }).changes).toMatchObject(
    readings,
  );
  expect(formats.factsFormat.read(3, { kind: 'device-facts', ...message }).readings).toMatchObject(
    readings,
  );
});

test.each([
  { n: 9, mean: 1e199, m2: null },
  { n: 9, mean: 1e199, m2: 0 },
  { n: 9, mean: null, m2: null },
])('statistics that had overflowed to %j start again, and their neighbours go on', (lost) => {
  const config = parseConfig(PLANT);
  const empty = emptyOverview(config);
  const variables = Object.entries({ temperature: lost, humidity: { n: 9, mean: 50, m2: 8 } });
  const old = { ...empty, tally: { ...empty.tally, partitions: [['north', 9, variables]] } };
  const fresh = new Tally(config);
  for (const value of [19, 20, 21]) fresh.addValues('north', [value, null]);

  const overview = formats.overviewFormat.read(2, formats.overviewFormat.write(old));
  const updates = [
    deltaFormat.read(2, deltaFormat.write(old)),
    { ...empty, tally: fresh.toData() },
  ];
  const { tally } = withUpdates(config, overview, updates, { from: 0, to: 1 });
  expect(tally.partitions[0][2]).toEqual([
    ['temperature', { n: 3, mean: 20, m2: 2, unit: '°C' }],
    ['humidity', { n: 18, mean: 50, m2: 16 }],
  ]);
});

describe('a deployed configuration', () => {
  const input = {
    name: 'plant',
    partitions: ['north', { name: 'south', topic: 'tele/+/SENSOR', available: false }],
    variables: { b: { unit: '°C' }, 2: { type: 'ordinal', levels: ['low', 'high'] } },
    summaries: {
      subscriptions: [
        { subscriber: 'ops', entity: 'boiler room', expiresAt: '2030-01-31T12:00:00+01:00' },
        { subscriber: 'ops', entity: '*' },
      ],
    },
  };
  const config = parseConfig(input);

  test('comes back as it was', () => {
    expect(
      configFormat.read(configFormat.version, asJson(configFormat.write(config.weir))),
    ).toEqual(config.weir);
  });

  test('gets the default of every setting that its release did not have', () => {
    const stored = asJson(configFormat.write(config.weir));
    delete stored.deployment;
    delete stored.gate.fuzzy;
    delete stored.variables[0].weight;
    delete stored.summaries.subscriptions[0].maxWait;
    expect(configFormat.read(configFormat.version, stored)).toEqual(config.weir);
  });
});
