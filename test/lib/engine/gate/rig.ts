import { exchange, fit, Gate, Histories } from '../../../../lib/engine/gate/index.js';
import { parseConfig, type ConfigInput } from '../../../../lib/config/config.js';
import type { Reading, Value } from '../../../../lib/model/reading.js';
import { normals } from '../../../support/normals.js';

/** Readings are judged whole unless `enforce` is given, so that a verdict shows what the score said. */
export function configure(overrides: Partial<ConfigInput> = {}) {
  return parseConfig({
    name: 'plant',
    partitions: ['north', 'south', 'east', 'west'],
    variables: { temperature: { unit: '°C' }, humidity: {} },
    ...overrides,
    gate: { enforce: 'reading', ...overrides.gate },
  });
}

let draw = normals();
beforeEach(() => {
  draw = normals();
});

/** Starts again for every test, so that none depends on another. */
export const noise = (mean = 0, deviation = 1) => draw(mean, deviation);

/** The values of the `index`th reading, which comes from device number `device`. */
export type Source = (device: number, index: number) => Value[];

export const steady: Source = () => [noise(20, 0.5), noise(50, 2)];

export const alone = (...values: Value[]): Reading => ({ device: null, time: null, values });

export const rejectedShare = (verdicts: { reason: string | null }[]) =>
  verdicts.filter(({ reason }) => reason !== null).length / verdicts.length;

/** A warmed-up fleet whose devices report in turn, with an exchange every 50 readings. */
export function fleet(source = steady, overrides: Partial<ConfigInput> = {}, devices = 10) {
  const histories = new Histories();
  let index = 0;
  const next = (from: Source): Reading => {
    const device = index % devices;
    const time = Date.UTC(2026, 0) + 60_000 * Math.floor(index / devices);
    return { device: `d${device}`, time, values: from(device, index++) };
  };
  const judge = (gate: Gate, reading: Reading) =>
    Object.assign(gate.judge(reading, null, histories.of(reading)), reading);

  const config = configure(overrides);
  const held = Array.from({ length: config.gate.warmup }, () => next(source));
  const snapshot = fit(config, held);
  const first = new Gate(config, snapshot);
  const rig = {
    config,
    snapshot,
    histories,
    warmup: held.map((reading) => judge(first, reading)),
    gate: () => new Gate(rig.config, rig.snapshot),
    /** Judges the next device's reading, and learns nothing from it. */
    one: (...values: Value[]) =>
      judge(
        rig.gate(),
        next(() => values),
      ),
    /** What a gate on the current snapshot learns from readings that are judged without history. */
    deltas(readings: Reading[]) {
      const gate = rig.gate();
      const learner = gate.learner();
      for (const reading of readings) learner.add(reading, gate.judge(reading, null, null));
      return learner.drain();
    },
    run(count: number, from = source, every = 50) {
      const verdicts: ReturnType<typeof judge>[] = [];
      while (verdicts.length < count) {
        const gate = rig.gate();
        const learner = gate.learner();
        for (let i = 0; i < every && verdicts.length < count; i++) {
          const verdict = judge(gate, next(from));
          learner.add(verdict, verdict);
          verdicts.push(verdict);
        }
        rig.snapshot = exchange(rig.config, rig.snapshot, learner.drain());
      }
      return verdicts;
    },
  };
  return rig;
}
