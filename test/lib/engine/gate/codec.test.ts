import { decode, encode } from '@msgpack/msgpack';
import { readFileSync } from 'node:fs';
import {
  describeSnapshot,
  exchange,
  Gate,
  type DeviceHistory,
} from '../../../../lib/engine/gate/index.js';
import {
  decodeDelta,
  decodeSnapshot,
  encodeDelta,
  encodeSnapshot,
} from '../../../../lib/formats/model/index.js';
import { alone, configure, fleet, noise, steady } from './rig.js';

const fixture = (name: string) =>
  readFileSync(new URL(`../../../fixtures/v1/gate/${name}`, import.meta.url));

describe('what format 1 stored', () => {
  const config = configure(JSON.parse(fixture('config.json').toString()));
  const snapshot = decodeSnapshot(fixture('snapshot.msgpack'));

  test('as a snapshot still judges, and still shows its regime', () => {
    const gate = new Gate(config, snapshot);
    expect(gate.judge(alone(20, 50, 'north', null), null, null).verdict).toBe('accepted');
    expect(gate.judge(alone(20, 90, 'north', null), null, null).detail).toMatch(
      /^humidity 90 where 4/,
    );
    expect(describeSnapshot(config, snapshot)).toMatchObject({
      learning: ['pressure'],
      regime: { status: 'pending', changes: [{ variable: 'temperature' }] },
    });
  });

  test('as a delta still merges', () => {
    const delta = decodeDelta(fixture('delta.msgpack'));
    expect(delta).toMatchObject({ judged: 30, outliers: 1 });
    const next = exchange(config, snapshot, [delta]);
    expect([next.exchanges, next.regimeCandidate]).toEqual([snapshot.exchanges + 1, null]);
  });

  test("as a history still knows the device's past", () => {
    const history = decode(fixture('history.msgpack')) as DeviceHistory;
    const reading = { device: 'd0', time: history.time, values: [20, 50, 'north', null] };
    expect(
      new Gate(config, snapshot).judge(reading, null, history).example.scored?.step,
    ).toBeLessThan(3);
    expect(history.runs).toEqual([['humidity', 50, 1]]);
  });
});

test.each(['adaptive', 'paper'] as const)(
  'a stored snapshot and delta give the same scores (%s)',
  (profile) => {
    const source = (device: number) => [
      noise(1e8, 0.5),
      device % 3 ? noise(50, 2) : null,
      device % 2 ? '__proto__' : 'b',
    ];
    const rig = fleet(source, {
      variables: { t: {}, h: {}, mode: { type: 'nominal' } },
      gate: { profile },
    });
    const readings = Array.from({ length: 100 }, (_, i) => alone(...source(i)));
    const deltas = rig.deltas(readings);
    const direct = new Gate(rig.config, exchange(rig.config, rig.snapshot, deltas));
    const stored = new Gate(
      rig.config,
      exchange(
        rig.config,
        decodeSnapshot(encodeSnapshot(rig.snapshot)),
        deltas.map(encodeDelta).map(decodeDelta),
      ),
    );
    for (const reading of readings) {
      expect(stored.judge(reading, null, null).score).toBeCloseTo(
        direct.judge(reading, null, null).score!,
        3,
      );
    }
  },
);

test('a delta of one reading is small', () => {
  expect(encodeDelta(fleet().deltas([alone(...steady(0, 0))])[0]).length).toBeLessThan(120);
});

test('100 partitions of 32 variables fit a DynamoDB item', () => {
  const source = () => Array.from({ length: 32 }, () => noise());
  const rig = fleet(source, {
    partitions: Array.from({ length: 100 }, (_, k) => `partition-${k}`),
    variables: Object.fromEntries(source().map((_, j) => [`variable-${j}`, {}])),
    gate: { warmup: 300 },
  });
  const deltas = rig.deltas(Array.from({ length: 600 }, () => alone(...source())));
  expect(Math.max(...deltas.map((delta) => encodeDelta(delta).length))).toBeLessThan(100_000);
  expect(encodeSnapshot(exchange(rig.config, rig.snapshot, deltas)).length).toBeLessThan(300_000);
});

test.each([
  [encode([99, 'snapshot', []]), 'has format 99, which needs a newer release'],
  [fixture('delta.msgpack'), 'is damaged'],
  [fixture('snapshot.msgpack').subarray(0, 99), 'is damaged'],
])('what is not a readable snapshot is refused in words (%#)', (bytes, message) => {
  expect(() => decodeSnapshot(bytes)).toThrow(message);
});
