import { resolve } from 'node:path';
import { readConfigFile } from '../../lib/ingest/config-file.js';
import { parseConfig, type FleetInput } from '../../lib/config/config.js';
import { withOnlyType } from '../../lib/config/device-types.js';
import { WeirError } from '../../lib/errors.js';
import { packagePath } from '../../lib/package.js';
import { isReading, type Reading } from '../../lib/model/reading.js';
import type { FileOptions, Row } from '../../lib/ingest/files/read/index.js';
import { chosenType } from '../device-type.js';
import { openInputFile, rounds } from '../input-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';

const PARTITIONS = numbered(DEFAULT_PARTITIONS);

const DEMO: FleetInput = {
  name: 'demo',
  partitions: PARTITIONS,
  variables: {
    temperature: { unit: '°C', min: -40, max: 85 },
    humidity: { unit: '%', min: 0, max: 100 },
  },
};

/** The data set has no broken sensor. So that there is an incident, one sends an error code for five minutes. */
const STAGED_FAULT = { device: 'mote-3', rows: [1800, 2040], humidity: -999 };

const MOTES = 4;
const QUIET: FileOptions = { onNote: () => undefined };

const MIN_WARMUP = 10;

/** An exchange follows each round. Rounds grow with the file, so a long one does not crawl. */
const roundRows = (rowsSoFar: number): number => Math.max(200, Math.ceil(rowsSoFar / 20));

export interface Source {
  readonly config: FleetInput;
  /** The readings of a file that is too short for any warm-up, to seed the stack with. */
  readonly history: readonly Reading[] | null;
  /** The first device, for the demo's subscription. */
  readonly device: string | null;
  readonly rounds: AsyncIterable<Row[]>;
  /** What the devices go on to send while the stack stays up, a moment at a time. */
  readonly later: AsyncIterable<Row[]> | Row[][];
}

/** The readings to stream and a configuration for them: the named one, or else one that fits. */
export async function openSource(
  path: string | undefined,
  configPath: string | undefined,
  options: FileOptions & { readonly type?: string },
): Promise<Source> {
  const given = configPath ? readConfigFile(asTyped(configPath)).input : path ? undefined : DEMO;
  const file = await openInputFile(
    path === undefined ? packagePath('dist', 'demo.csv') : asTyped(path),
    path === undefined ? QUIET : options,
    given && chosenType(parseConfig(given), options),
  );
  const config = given ?? file.configInput('demo', PARTITIONS);
  const { type, gate } = chosenType(parseConfig(config), options);
  const { warmup } = gate;

  // A warm-up longer than the file would never end, so the start of the file is read ahead.
  const batches = file.batches[Symbol.asyncIterator]();
  const ahead: Row[][] = [];
  let readable = 0;
  while (readable < 2 * warmup) {
    const next = await batches.next();
    if (next.done) break;
    ahead.push(next.value);
    readable += next.value.filter(isReading).length;
  }
  const readings = ahead.flat().flatMap<Reading>((row) => (isReading(row) ? [row] : []));
  if (readings.length === 0) throw new WeirError("None of the file's rows can be read.");

  async function* everything(): AsyncGenerator<Row[]> {
    const prepared = (row: Row): Row => (given === DEMO ? withStagedFault(row) : row);
    for (const batch of ahead) yield batch.map(prepared);
    for await (const batch of { [Symbol.asyncIterator]: () => batches }) yield batch.map(prepared);
  }
  const shortened = Math.max(MIN_WARMUP, Math.min(warmup, Math.floor(readable / 2)));
  return {
    config: withOnlyType(config, type, { gate: { warmup: shortened } }),
    history: readable < MIN_WARMUP ? readings : null,
    device: readings[0].device,
    rounds: rounds(everything(), roundRows),
    later: given === DEMO ? laterReadings() : [],
  };
}

function withStagedFault(row: Row): Row {
  const { device, rows, humidity } = STAGED_FAULT;
  const isHit = row.device === device && row.row >= rows[0] && row.row < rows[1];
  return isHit && isReading(row) ? { ...row, values: row.values.with(1, humidity) } : row;
}

async function* laterReadings(): AsyncGenerator<Row[]> {
  const file = await openInputFile(packagePath('dist', 'demo-later.csv'), QUIET, parseConfig(DEMO));
  yield* rounds(file.batches, () => MOTES);
}

/** `npm start` runs in the package's folder, whichever folder it was typed in. */
function asTyped(path: string): string {
  const { npm_lifecycle_event: script, INIT_CWD: folder } = process.env;
  return script === 'start' && folder && path !== '-' ? resolve(folder, path) : path;
}
