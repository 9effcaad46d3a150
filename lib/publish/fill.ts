/** Gives the rows of a table estimates for their missing values, in memory that grows with neither the devices nor the days. */
import { groupBy } from '../collections.js';
import type { Variable } from '../config/variables.js';
import { clamp, significant } from '../maths/numbers.js';
import { compareText } from '../text.js';
import type { Tags } from '../model/reading.js';
import type { Value } from '../model/values.js';
import { rounded } from '../model/wording.js';
import { estimate } from './estimate/index.js';
import { spool } from './spool.js';

/** Devices are estimated together in groups of neighbouring names, of about this many sensors. */
const GROUP = { sensors: 400, leastDevices: 4, mostDevices: 64 };

/** A group is estimated a window at a time. Its last rows are left to the next, which starts with some that are done. */
const WINDOW = { cells: 2_500_000, ownCells: 4, left: 0.1, kept: 0.25 };

export type Estimate = readonly [value: number, error: number];

export interface Fillable {
  readonly time: number | null;
  readonly device: string | null;
  readonly tags?: Tags;
}

/** One for each variable that is filled, where there is one. */
export type Filled<Row> = Row & { readonly estimates?: readonly (Estimate | undefined)[] };

export interface Filling<Row> {
  /** In milliseconds. Longer gaps stay empty. */
  readonly longest: number;
  readonly variables: readonly (Pick<Variable, 'type'> & {
    readonly read: (row: Row) => Value;
    readonly limitsOf: (row: Row) => { readonly min?: number; readonly max?: number };
  })[];
}

/** A row's numbers. Its serial is its place in the table, from 0. */
type Cells = [group: number, serial: number, device: number, time: number, ...values: number[]];
type Found = [serial: number, variable: number, ...Estimate];

/** @param rows In time order. */
export async function* fill<Row extends Fillable>(
  rows: AsyncIterable<Row>,
  filling: Filling<Row>,
): AsyncGenerator<Filled<Row>> {
  const { variables, longest } = filling;
  const waiting = spool<Row>(4 * variables.length);
  const grouped = spool<Cells>(variables.length, (a, b) => a[0] - b[0]);
  const found = spool<Found>(0, (a, b) => a[0] - b[0]);
  try {
    const gaps = new Map<string | null, LongGaps[]>();
    for await (const row of rows) {
      waiting.add(row);
      const { time, device } = row;
      if (time === null) continue;
      const sensors = gaps.get(device) ?? variables.map(() => new LongGaps(longest));
      gaps.set(device, sensors);
      sensors.forEach((own, v) => own.add(time, variables[v].read(row) !== null));
    }

    const places = placesOf([...gaps.keys()], variables.length);
    let serial = 0;
    for (const row of waiting.sorted()) {
      const [group, device] = places.get(row.device) ?? [];
      const values = variables.map(({ read }) => Number(read(row) ?? NaN));
      if (row.time !== null) grouped.add([group, serial, device, row.time, ...values] as Cells);
      serial++;
    }
    for (const { cells, first, end } of windowsOf(grouped.sorted(), variables.length))
      estimateWindow(cells, variables, (own) => own[0] >= first && own[0] < end && found.add(own));

    const estimates = found.sorted()[Symbol.iterator]();
    let next = estimates.next();
    serial = 0;
    for (const row of waiting.sorted()) {
      const own: Estimate[] = [];
      for (; !next.done && next.value[0] === serial; next = estimates.next()) {
        const [, v, value, error] = next.value;
        if (!gaps.get(row.device)?.[v].has(row.time as number))
          own[v] = presentable(value, error, variables[v].limitsOf(row));
      }
      yield own.length > 0 ? { ...row, estimates: own } : row;
      serial++;
    }
  } finally {
    for (const own of [waiting, grouped, found]) own.clear();
  }
}

/** The gaps of one sensor that are too long to fill. A gap of six hourly values is six hours long. */
class LongGaps {
  /** The first and the last time of each. */
  private readonly long: [number, number][] = [];
  private known = NaN;
  private gap?: [number, number];
  private passed = 0;

  constructor(private readonly longest: number) {}

  add(time: number, isKnown: boolean): void {
    if (!isKnown) (this.gap ??= [time, time])[1] = time;
    const { gap, longest } = this;
    const isLong = gap && (time - gap[0] > longest || gap[1] - this.known > longest);
    if (isLong && this.long.at(-1) !== gap) this.long.push(gap);
    if (isKnown) [this.known, this.gap] = [time, undefined];
  }

  /** It is asked in time order. */
  has(time: number): boolean {
    while (this.long[this.passed]?.[1] < time) this.passed++;
    return this.long[this.passed]?.[0] <= time;
  }
}

function placesOf(
  devices: (string | null)[],
  variables: number,
): Map<string | null, [group: number, device: number]> {
  const groups = Math.ceil(
    devices.length / clamp(GROUP.sensors / variables, GROUP.leastDevices, GROUP.mostDevices),
  );
  const inOrder = devices.sort((a, b) => compareText(a ?? '', b ?? ''));
  return new Map(inOrder.map((name, i) => [name, [Math.floor((i * groups) / devices.length), i]]));
}

/** Each comes with the serials of the rows that it is to estimate. */
function* windowsOf(
  all: Iterable<Cells>,
  variables: number,
): Generator<{ cells: Cells[]; first: number; end: number }> {
  const most = Math.floor(WINDOW.cells / (WINDOW.ownCells + variables));
  let [cells, first]: [Cells[], number] = [[], 0];
  for (const row of all) {
    if (cells.length > 0 && cells[0][0] !== row[0]) {
      yield { cells, first, end: Infinity };
      [cells, first] = [[], 0];
    }
    if (cells.push(row) < most) continue;
    const end = cells[Math.floor((1 - WINDOW.left) * most)][1];
    yield { cells, first, end };
    [cells, first] = [cells.slice(-WINDOW.kept * most), end];
  }
  if (cells.length > 0) yield { cells, first, end: Infinity };
}

function estimateWindow(
  cells: readonly Cells[],
  variables: readonly Pick<Variable, 'type'>[],
  onFound: (found: Found) => unknown,
): void {
  const devices = [...groupBy(cells, ([, , device]) => device).values()];
  estimate(
    devices.map((own) => ({
      times: own.map((row) => row[3]),
      values: variables.map((_, v) => own.map((row) => row[4 + v])),
    })),
    variables,
    ({ device, variable, index }, value, error) =>
      onFound([devices[device][index][1], variable, value, error]),
  );
}

/** Within its limits, and with no more digits than its error warrants. */
function presentable(
  value: number,
  error: number,
  { min = -Infinity, max = Infinity }: { min?: number; max?: number },
): Estimate {
  return [
    clamp(error > 0 ? rounded(value, error / 100) : significant(value, 12), min, max),
    significant(error, 3),
  ];
}
