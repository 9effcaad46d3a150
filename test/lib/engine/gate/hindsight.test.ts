import { FinalReplay, type FinalDecision } from '../../../../cli/replay/final-replay.js';
import type { ConfigInput } from '../../../../lib/config/config.js';
import type { Incident } from '../../../../lib/model/incident.js';
import type { Reading } from '../../../../lib/model/reading.js';
import { Edits } from '../../../../lib/model/edits.js';
import { resolve } from '../../../../lib/model/resolve.js';
import { hindsightOf, revisedVerdict, type Revision } from '../../../../lib/model/revision.js';
import { Replay, type Decision } from '../../../../lib/run/replay.js';
import { DAY, MINUTE } from '../../../../lib/time.js';
import { incidentsIn } from '../../../support/cases/incidents.js';
import { generateCase } from '../../../support/cases/index.js';
import { configure, noise } from './rig.js';

const START = Date.UTC(2026, 0);
const INTERVAL = 10 * MINUTE;
const USUAL = 400;

/** A room's temperature, which swings by 4 each day. */
const room = (i: number) => 20 + 2 * Math.sin((2 * Math.PI * i) / 144) + noise(0, 0.02);

/** A usual past, and then the room's values as `change` makes them. It counts from the end of that past. */
const series = (length: number, change: (value: number, i: number) => number): Reading[] =>
  Array.from({ length: USUAL + length }, (_, i) => ({
    device: 'd',
    time: START + i * INTERVAL,
    values: [i < USUAL ? room(i) : change(room(i), i - USUAL)],
  }));

const setup = (overrides: Partial<ConfigInput> = {}) =>
  configure({
    variables: { t: {} },
    ...overrides,
    gate: { enforce: 'value', warmup: 300, ...overrides.gate },
  });

/** The revisions, and the checks' final finding on each reading after the usual past, in order of arrival. */
function judge(readings: readonly Reading[], overrides?: Partial<ConfigInput>) {
  const config = setup(overrides);
  const decisions: Decision[] = [];
  const revisions: Revision[] = [];
  const replay = new Replay(config, {
    onDecision: (decision) => decisions.push(decision),
    onRevision: (revision) => revisions.push(revision),
  });
  for (const reading of readings) replay.push(reading);
  replay.finish();
  const verdicts = decisions.map(({ reading, verdict }) =>
    revisions.reduce(
      (so, own) => revisedVerdict(config.variables, reading as never, so, own),
      verdict,
    ),
  );
  const findings = verdicts
    .slice(USUAL)
    .map(({ findings: [first] = [] }) =>
      first && first.reason !== 'outlier' ? `${first.quality} ${first.reason}` : 'good',
    );
  return { revisions, verdicts, findings };
}

const times = (count: number, finding: string) => Array<string>(count).fill(finding);

test('ordinary data is never revised', () => {
  expect(judge(series(2000, (value) => value)).revisions).toEqual([]);
});

describe('a wild jump', () => {
  test('has its first value restored when the sensor stays there and lives', () => {
    const { findings, revisions } = judge(series(50, (value) => value + 30));
    expect(findings).toEqual(times(50, 'suspect shifted'));
    expect(revisions).toHaveLength(1);
  });

  test('is restored though the sensor repeats itself by chance', () => {
    const { findings } = judge(series(6, (value, i) => (i < 3 ? 48 : value + 30)));
    expect(findings).toEqual(times(6, 'suspect shifted'));
  });

  test.each([1, 2])('is a spike if it comes back after %i', (length) => {
    const { findings } = judge(series(5, (value, i) => (i < length ? value + 30 : value)));
    expect(findings).toEqual([...times(length, 'bad spike'), ...times(5 - length, 'good')]);
  });

  test('stays withheld if it is an error code', () => {
    const { findings, revisions } = judge(series(8, (value, i) => (i < 5 ? 85 : value)));
    expect(findings).toEqual(['bad spike', ...times(4, 'bad stuck'), ...times(3, 'good')]);
    expect(revisions).toEqual([]);
  });

  test('stays withheld where its variable is strict', () => {
    const variables = { t: { strict: true } };
    const { findings } = judge(
      series(5, (value) => value + 30),
      { variables },
    );
    expect(findings).toEqual(times(5, 'bad shifted'));
  });
});

describe("a leap within the sensor's range", () => {
  const echoes = () => series(20, (value, i) => (i % 2 === 0 ? value + 2 : value));

  test('is a spike when it comes straight back, and only the first of a burst needs a revision', () => {
    const { findings, revisions } = judge(echoes());
    expect(findings).toEqual(findings.map((_, i) => (i % 2 === 0 ? 'bad spike' : 'good')));
    expect(revisions).toHaveLength(1);
  });

  test('is nothing if the sensor stays there', () => {
    const { findings, revisions } = judge(series(20, (value) => value + 2));
    expect([findings, revisions]).toEqual([times(20, 'good'), []]);
  });

  test('is only marked where its variable is not enforced', () => {
    const { findings } = judge(echoes(), { variables: { t: { enforce: false } } });
    expect(findings[0]).toBe('suspect spike');
  });

  test('withholds nothing in observe-only mode', () => {
    const { revisions } = judge(echoes(), { gate: { observeOnly: true } });
    const annotations = hindsightOf(revisions[0]).map((draft) => ({ ...draft, sequence: 1 }));
    const row = { device: 'd', time: revisions[0].first, values: { t: 18 } };
    expect(resolve(row as never, new Edits(annotations as never))).toMatchObject({
      values: { t: 18 },
      marks: [{ quality: 'bad', withheld: false }],
    });
  });

  test('is left alone if another reading has its time, since a revision would take both', () => {
    const readings = series(3, (value, i) => (i === 1 ? value + 2 : value));
    const twins = readings.with(USUAL + 1, { ...readings[USUAL + 1], time: readings[USUAL].time });
    expect(judge(twins).revisions).toEqual([]);
  });
});

test('a stuck run is marked from its first repeat, by one revision', () => {
  const { findings, revisions } = judge(series(200, (value, i) => (i < 10 ? value : 18.5)));
  expect(findings).toEqual([...times(11, 'good'), ...times(189, 'bad stuck')]);
  expect(revisions).toHaveLength(1);
});

test('a gauge that slowly empties is suspect while it drops out to zero', () => {
  const readings = series(30, (value) => value).map((reading, i) => ({
    ...reading,
    values: [i >= USUAL && i < USUAL + 20 ? 0 : Math.round(100 - i / 20)],
  }));
  expect(judge(readings).findings).toEqual([...times(20, 'suspect shifted'), ...times(10, 'good')]);
});

describe('a counter', () => {
  const counted = (length: number, change: (total: number, i: number) => number) => {
    const readings = series(length, (value) => value).map((reading, i) => ({
      ...reading,
      values: [i < USUAL ? 5000 + i : change(5000 + i, i - USUAL)],
    }));
    return judge(readings, { variables: { t: { type: 'counter' } } });
  };

  test('loses nothing to a reset, and needs no revision for those that follow daily', () => {
    const { findings, revisions } = counted(1000, (_, i) => Math.max((i % 144) - 30, 0));
    expect(findings).toEqual(times(1000, 'good'));
    expect(revisions).toHaveLength(1);
  });

  test.each([0, 5000])('that rests at %i between its ticks loses none of them', (start) => {
    const readings = series(200, (value) => value).map((reading, i) => ({
      ...reading,
      values: [start + Math.floor(i / 8)],
    }));
    const { findings } = judge(readings, { variables: { t: { type: 'counter' } } });
    expect(findings).toEqual(times(200, 'good'));
  });

  test('that stands at zero and then goes on from its old total was not reset', () => {
    const { findings } = counted(15, (total, i) => (i < 10 ? 0 : total));
    expect(findings).toEqual([...times(10, 'bad counter'), ...times(5, 'good')]);
  });
});

describe('a gap', () => {
  const fault = (length: number) => series(length, (value) => value + 30);

  test.each([1, 10, 150])(
    'that hides a jump does not make it real: %i readings come late',
    (late) => {
      const readings = fault(late + 60);
      const overtaken = readings.splice(USUAL, late);
      readings.splice(USUAL + 30, 0, ...overtaken);
      expect(judge(readings).findings).not.toContain('good');
    },
  );

  test('that good values fill late does not end the shift that followed it', () => {
    const readings = fault(100);
    for (const [i, late] of readings.splice(USUAL - 3, 3).entries())
      readings.splice(USUAL + 10 * (i + 1), 0, late);
    expect(judge(readings).findings.slice(-60)).toEqual(times(60, 'suspect shifted'));
  });

  test('of weeks is a real silence, after which any level may be right', () => {
    const readings = fault(20).map((reading, i) =>
      i < USUAL ? reading : { ...reading, time: reading.time! + 20 * DAY },
    );
    expect(judge(readings).findings).toEqual(times(20, 'good'));
  });
});

describe('a replay that waits for hindsight', () => {
  test.each(['echo-bursts', 'stale-with-jitter', 'solar-holds-at-dusk', 'daily-counter'])(
    'gives what all the revisions give, and holds few readings back: %s',
    (name) => {
      const { variables, rows } = generateCase(name, 2);
      const readings = rows.map(({ reading }) => reading as Reading);
      const final: FinalDecision[] = [];
      const replay = new FinalReplay(setup({ variables }), { onFinal: (own) => final.push(own) });
      const held = readings.map((reading, i) => (replay.push(reading), i + 1 - final.length));
      replay.finish();

      const { verdicts, revisions } = judge(readings, { variables });
      expect(revisions).not.toHaveLength(0);
      const inOrder = final.toSorted((a, b) => a.serial - b.serial);
      expect(inOrder.map(({ verdict }) => verdict.findings)).toEqual(
        verdicts.map((v) => v.findings),
      );
      expect(Math.max(...held.slice(USUAL))).toBeLessThan(120);
    },
  );
});

test.each([
  ['unit-tenth', /a tenth of what they were/],
  ['unit-fahrenheit', /look like Fahrenheit/],
  ['swapped-probes', /^flow .* swapped with back$/],
])('the incident of %s says what explains it', (name, words) => {
  const incidents: Incident[] = incidentsIn(generateCase(name, 1), { enforce: 'value' });
  expect(incidents[0]).toMatchObject({ kind: 'shifted', detail: expect.stringMatching(words) });
});

test.each(['salt-pulse', 'coarse-and-calm', 'unit-tenth', 'machine-first-run'])(
  'no finding quotes a value inside its own band: %s',
  (name) => {
    const { variables, rows } = generateCase(name, 3);
    const { verdicts } = judge(
      rows.map(({ reading }) => reading as Reading),
      { variables },
    );
    const findings = verdicts.flatMap((verdict) => verdict.findings ?? []);
    expect(findings).not.toHaveLength(0);
    const inside = findings.filter(
      ({ value, expected }) =>
        expected && Number(value) >= expected[0] && Number(value) <= expected[1],
    );
    expect(inside).toEqual([]);
  },
);
