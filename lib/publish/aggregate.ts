/** From readings to a row for each device and interval. */
import { WeirError } from '../errors.js';
import type { ExportedReading } from '../ingest/files/write/index.js';
import { markOn, valueIn } from '../model/row.js';
import { compareText } from '../text.js';
import type { Tags } from '../model/reading.js';
import type { Value } from '../model/values.js';
import { count } from '../model/wording.js';
import { iso } from '../time.js';
import type { Intervals } from './intervals.js';
import { RhythmSurvey, type Rhythm } from './rhythm.js';
import { spool } from './spool.js';
import { NOTHING, Summariser, type Figure, type Summary } from './summary.js';

/** A table is refused if it has more rows than this, and so many for each reading. One wild time would make it endless. */
const MOST_ROWS = { anyhow: 1_000_000, perReading: 100 };

export interface IntervalRow {
  /** Its start. */
  readonly time: number;
  readonly device: string | null;
  /** Those that are the same in all the device's readings. */
  readonly tags?: Tags;
  /** One for each variable. */
  readonly summaries: readonly Summary[];
}

export interface Aggregation {
  readonly intervals: Intervals;
  readonly variables: readonly {
    readonly name: string;
    readonly figure: Figure;
    readonly isOnChange?: boolean;
  }[];
  /** Coverage is then of the part of an interval that lies in this range. */
  readonly within?: { readonly from: number; readonly to: number };
  /** Is told the variables that some device was found to report on change. */
  readonly onChangeFound?: (variables: string[]) => void;
}

/** A value is undefined where the reading says nothing of it, and null where it is withheld. */
type Spooled = [device: number, time: number, ...values: (Value | undefined)[]];

interface Surveyed {
  readonly device: string | null;
  readonly index: number;
  readonly sensors: (RhythmSurvey | undefined)[];
  tags?: Tags;
}

/** The readings are gone through twice, since a sensor's rhythm is known only from them all. @param readings In time order. */
export async function* aggregate(
  readings: AsyncIterable<ExportedReading>,
  aggregation: Aggregation,
): AsyncGenerator<IntervalRow> {
  const { variables } = aggregation;
  const waiting = spool<Spooled>(variables.length);
  const devices = new Map<string | null, Surveyed>();
  const all = { first: Infinity, last: -Infinity, count: 0, untimed: 0 };
  try {
    for await (const { device, time, values, marks, tags, rejected } of readings) {
      if (time === null) all.untimed++;
      if (time === null) continue;
      let own = devices.get(device);
      if (!own) devices.set(device, (own = { device, index: devices.size, sensors: [], tags }));
      if (own.tags && own.tags !== tags)
        own.tags = Object.fromEntries(
          Object.entries(own.tags).filter(([name, tag]) => valueIn(tags, name) === tag),
        );
      const row: Spooled = [own.index, time];
      for (let v = 0; v < variables.length; v++) {
        const value = valueIn(values, variables[v].name);
        const isReported = value !== null || rejected || markOn(marks, variables[v].name);
        if (isReported) (own.sensors[v] ??= new RhythmSurvey()).add(time, value);
        row.push(isReported ? value : undefined);
      }
      waiting.add(row);
      [all.first, all.last] = [Math.min(all.first, time), time];
      all.count++;
    }
    if (all.count === 0 && all.untimed > 0)
      throw new WeirError('The readings have no times, so they cannot be put into intervals.');
    if (all.count === 0) return;
    refuseEndless(all, devices.size, aggregation.intervals);
    yield* summarise(waiting.sorted(), [...devices.values()], all, aggregation);
  } finally {
    waiting.clear();
  }
}

function refuseEndless(
  all: { first: number; last: number; count: number },
  devices: number,
  { length }: Intervals,
): void {
  const rows = Math.ceil((devices * (all.last - all.first)) / length);
  if (rows <= Math.max(MOST_ROWS.anyhow, MOST_ROWS.perReading * all.count)) return;
  throw new WeirError(
    `The readings run from ${iso(all.first)} to ${iso(all.last)}, which makes ${count(rows)} rows from ${count(all.count)}. Choose a longer interval, or leave out any wrong times.`,
  );
}

function* summarise(
  rows: Iterable<Spooled>,
  devices: readonly Surveyed[],
  { first, last }: { first: number; last: number },
  aggregation: Aggregation,
): Generator<IntervalRow> {
  const { variables, intervals, within } = aggregation;
  const found = new Set<string>();
  const summarisers = devices.map(({ sensors }) =>
    variables.map(({ name, figure, isOnChange }, v) => {
      const rhythm = sensors[v]?.result();
      if (rhythm?.isOnChange && isOnChange === undefined) found.add(name);
      return rhythm && new Summariser(figure, overruled(rhythm, isOnChange));
    }),
  );
  if (found.size > 0) aggregation.onChangeFound?.([...found]);

  const inOrder = devices.toSorted((a, b) => compareText(a.device ?? '', b.device ?? ''));
  const starts = intervals.startsFrom(first);
  let [start, end] = [starts.next().value, starts.next().value];
  function* close(): Generator<IntervalRow> {
    const length = Math.min(end, within?.to ?? end) - Math.max(start, within?.from ?? start);
    for (const { device, index, tags } of inOrder)
      yield {
        time: start,
        device,
        tags,
        summaries: summarisers[index].map(
          (own) => own?.close(length, Math.min(end, last)) ?? NOTHING,
        ),
      };
    [start, end] = [end, starts.next().value];
  }
  for (const [device, time, ...values] of rows) {
    while (time >= end) yield* close();
    values.forEach((value, v) => value !== undefined && summarisers[device][v]?.add(time, value));
  }
  yield* close();
}

/** A value that is said to come on change stands until the next, however long that takes. */
function overruled(rhythm: Rhythm, isOnChange?: boolean): Rhythm {
  return isOnChange === undefined ? rhythm : { ...rhythm, isOnChange, longestHold: Infinity };
}
