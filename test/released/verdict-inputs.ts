/**
 * Generated inputs whose verdicts are pinned. They use only arithmetic that is exact on every
 * platform, and nothing of Weir's, so that they stay the same whatever else changes.
 */

const START = Date.UTC(2026, 0, 5);
const NUMERIC = { temperature: { unit: '°C' }, humidity: { unit: '%' }, pressure: { unit: 'hPa' } };
const MIXED = {
  ...NUMERIC,
  load: { type: 'ordinal', levels: ['low', 'medium', 'high'] },
  mode: { type: 'nominal' },
  door: { type: 'binary' },
};
const RULED = {
  temperature: { unit: '°C', min: -40, max: 85 },
  humidity: { unit: '%', required: true },
  pressure: { unit: 'hPa', flatline: 3 },
};

/** The minimal standard generator of Park and Miller, uniform on (0, 1). */
function uniforms(seed: number) {
  let state = seed * 7919;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Changes a row's `device`, `time` or `fields` in place. */
type Change = (row, random: () => number) => void;

/** Devices in three climates report in turn, once a minute. */
function generate(seed: number, names: string[], rows: number, changes: Change[]) {
  const devices = 9;
  const random = uniforms(seed);
  const noise = () => (random() + random() + random() + random() - 2) * 1.7;
  const wander = Array(devices).fill(0);
  return Array.from({ length: rows }, (_, index) => {
    const unit = index % devices;
    const climate = unit % 3;
    wander[unit] = 0.9 * wander[unit] + 0.2 * noise();
    const row = {
      index,
      device: `unit-${unit}`,
      time: START + Math.floor(index / devices) * 60_000,
      fields: {
        temperature: 18 + 5 * climate + wander[unit] + 0.1 * noise(),
        humidity: 60 - 9 * climate - 2 * wander[unit] + 0.4 * noise(),
        pressure: 1010 + noise(),
        load: MIXED.load.levels[random() < 0.85 ? climate : 1],
        mode: ['idle', 'heat', 'cool', 'fan'][random() < 0.9 ? climate : 3],
        door: random() < 0.15,
      },
      unreadable: false,
    };
    for (const change of changes) change(row, random);
    const { device, time, fields } = row;
    if (row.unreadable) return { device, time, reason: 'malformed', detail: 'it is not JSON' };
    const round = (value) => (typeof value === 'number' ? Math.round(value * 100) / 100 : value);
    return { device, time, values: names.map((name) => round(fields[name])) };
  });
}

const spikes: Change = ({ fields }, random) => {
  if (random() < 0.015) fields.temperature += 12 * (random() - 0.3);
  if (random() < 0.015) fields.humidity -= 25 * random();
};
const gaps: Change = ({ index, fields }, random) => {
  const names = Object.keys(fields);
  for (const name of names) if (random() < 0.08 || index % 211 === 210) fields[name] = null;
  if (index > 600 && index < 1000) fields.pressure = null;
};
const newLabels: Change = ({ index, fields }, random) => {
  if (random() < (index > 900 ? 0.1 : 0.005)) fields.mode = 'defrost';
};
const brokenRules: Change = (row, random) => {
  if (random() < 0.01) row.fields.temperature = 999;
  if (random() < 0.01) row.fields.humidity = null;
  if (row.device === 'unit-4' && row.index % 500 > 400) row.fields.pressure = 1010;
  row.unreadable = random() < 0.005;
};
const noDevices: Change = (row) => void Object.assign(row, { device: null, time: null });
const newRegime: Change = ({ index, fields }) => {
  if (index >= 700) fields.pressure += 30;
};
const stuckFleet: Change = ({ index, fields }) => {
  if (index >= 700 && index < 1200) fields.pressure = 900;
};
const driftingDevice: Change = ({ index, device, fields }) => {
  if (device === 'unit-5' && index > 600) fields.temperature += (index - 600) * 0.004;
};
const driftingFleet: Change = ({ index, fields }) => void (fields.temperature += index * 0.003);
const constantsAndBursts: Change = ({ index, fields }, random) => {
  fields.pressure = index < 900 ? 1000 : 1000 + Math.floor(random() * 3);
  fields.humidity = random() < 0.94 ? 0 : 20 * random();
};

function input(seed: number, variables: object, gate: object, changes: Change[], rows = 1500) {
  const config = {
    name: 'plant',
    partitions: ['north', 'south', 'east'],
    variables,
    gate: { warmup: 300, ...gate },
  };
  return { config, readings: () => generate(seed, Object.keys(variables), rows, changes) };
}

const frozen = { profile: 'frozen' };
const paper = { profile: 'paper' };
const weighted = { ...NUMERIC, humidity: { weight: 0.3 }, pressure: { weight: 0 } };

/** A recorded input must never change. To cover something else, add one with a new seed. */
export const INPUTS = {
  'adaptive, with spikes': input(1, NUMERIC, {}, [spikes]),
  'adaptive, without devices': input(2, NUMERIC, {}, [spikes, noDevices]),
  'adaptive, with missing values': input(3, MIXED, {}, [spikes, gaps]),
  'adaptive, with labels': input(4, MIXED, {}, [spikes, newLabels]),
  'adaptive, with rules': input(5, RULED, {}, [spikes, brokenRules]),
  'adaptive, observing only': input(6, RULED, { observeOnly: true }, [spikes, brokenRules]),
  'adaptive, with weights': input(8, weighted, { rejectRate: 0.05, seed: 9 }, [spikes]),
  'adaptive, with constants and bursts': input(9, NUMERIC, {}, [constantsAndBursts]),
  'adaptive, with one variable': input(10, { temperature: {} }, { rejectRate: 0.002 }, [spikes]),
  'adaptive, in a new regime': input(11, MIXED, {}, [spikes, newRegime]),
  'adaptive, in a new regime without devices': input(12, NUMERIC, {}, [newRegime, noDevices]),
  'adaptive, in a regime that waits': input(13, NUMERIC, { adoption: 'manual' }, [newRegime]),
  'adaptive, with a stuck fleet': input(14, NUMERIC, {}, [stuckFleet]),
  'adaptive, with a drifting device': input(15, NUMERIC, {}, [driftingDevice], 3000),
  'adaptive, with a drifting fleet': input(16, NUMERIC, {}, [spikes, driftingFleet], 3000),
  'adaptive, with a warm-up cut short': input(17, NUMERIC, {}, [spikes], 120),
  'frozen, with labels and missing values': input(18, MIXED, frozen, [spikes, newLabels, gaps]),
  'frozen, without devices': input(19, NUMERIC, frozen, [spikes, noDevices]),
  'frozen, in a new regime': input(20, NUMERIC, frozen, [driftingFleet, newRegime]),
  'paper, with rules': input(21, RULED, paper, [spikes, brokenRules]),
  'paper, with labels and missing values': input(22, MIXED, paper, [spikes, newLabels, gaps]),
  'paper, with a density threshold': input(23, NUMERIC, { ...paper, densityThreshold: 1e-4 }, [
    spikes,
    noDevices,
  ]),
};

/** For a program that drives `Gate` itself, and sends each reading to a home partition. */
export const ROUTED_INPUTS = {
  'adaptive, with a margin': input(24, MIXED, { margin: 0.3 }, [spikes, gaps]),
  'paper, with its own fuzzy rules': input(
    25,
    NUMERIC,
    { ...paper, margin: 0.1, fuzzy: { rules: { high: ['high', 'high', 'low'] } } },
    [spikes],
  ),
};
