import { basename } from 'node:path';
import { describeSnapshot } from '../../lib/engine/gate/index.js';
import { deviceKey, modelId, type TaughtModel } from '../../lib/engine/taught/model.js';
import { ExternalSort } from '../../lib/ingest/files/external-sort.js';
import type { Replay } from '../../lib/run/replay.js';
import { readConfigFile } from '../../lib/ingest/config-file.js';
import { parseConfig, type Config, type FleetInput } from '../../lib/config/config.js';
import { withOnlyType } from '../../lib/config/device-types.js';
import type { Incident } from '../../lib/model/incident.js';
import { marksOf } from '../../lib/model/mark.js';
import { isReading } from '../../lib/model/reading.js';
import { UsageError } from '../../lib/errors.js';
import { DEFAULT_TYPE } from '../../lib/names.js';
import { Tally } from '../../lib/model/tally/tally.js';
import type { ReadingsFile } from '../../lib/ingest/files/read/index.js';
import { list, type Notify } from '../../lib/ingest/files/read/notes.js';
import { chosenType } from '../device-type.js';
import { openInputFile } from '../input-file.js';
import { formatOutcome } from '../outcome.js';
import { checkOutputs } from '../output-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';
import { keepHeapSmall, readingsWriter, type ReadingsWriter } from '../readings-output.js';
import { readModelFile } from '../teach/model-file.js';
import { count, counted, note, print, printJson, progress, table } from '../terminal.js';
import { cleanedReadings } from './cleaned-readings.js';
import { DecisionsFile } from './decisions-file.js';
import { FinalReplay, plainVerdict, type FinalDecision } from './final-replay.js';
import type { ReplayFlags } from './flags.js';
import { formatIncidents, writeIncidents } from './incidents.js';

const EXAMPLES = 5;
/** A report takes the readings in order. Beyond this many, they wait on disk. */
const WAITING_READINGS = 10_000;

export async function replayFiles(flags: ReplayFlags): Promise<void> {
  const { files: paths } = flags;
  if (flags.every ?? flags.fill) keepHeapSmall();
  const writer = await writerFor(flags);
  const given = flags.config === undefined ? undefined : readConfigFile(flags.config);
  if (!given && flags.type !== undefined) throw new UsageError('--type needs --config.');
  const chosen = given && chosenType(given.config, flags);
  const model = flags.model === undefined ? undefined : readModelFile(flags.model);
  const notes: string[] = [];
  const onNote = (text: string): void => {
    notes.push(text);
    note(text);
  };
  const file = await openInputFile(paths, { ...flags, onNote }, chosen);
  const out = flags.out === '-' ? undefined : flags.out;
  checkOutputs(
    [...file.paths, flags.config, flags.model].filter((input) => input !== undefined),
    [out, flags.decisions, flags.incidents, flags.report].filter((output) => output !== undefined),
  );
  const config = withFlags(
    given?.input ?? file.configInput('replay', numbered(DEFAULT_PARTITIONS)),
    chosen?.type ?? DEFAULT_TYPE,
    flags,
  );

  const source = paths[0] === '-' ? 'standard input' : list(paths.map((path) => basename(path)));
  const run = { config, source, exchangeEvery: flags.exchangeEvery };
  const report = flags.report ? (await import('../report/index.js')).createReport(run) : null;
  const decisions = flags.decisions === undefined ? null : new DecisionsFile(flags.decisions);
  const cleaned = writer && cleanedReadings(config, writer, flags.raw);
  const tally = new Tally(config);
  const reported = new ExternalSort(bySerial, WAITING_READINGS);
  let examples: FinalDecision[] = [];
  const latest = new Map<string, Incident>();
  const onIncident = (incident: Incident): void => void latest.set(incident.id, incident);
  const replay = new FinalReplay(config, {
    exchangeEvery: flags.exchangeEvery,
    model,
    onIncident,
    onFinal(decision) {
      const { serial, reading, verdict } = decision;
      tally.add(verdict, isReading(reading) ? reading.values : [], marksOf(verdict, config.gate));
      cleaned?.add(decision);
      decisions?.add(decision);
      if (report) reported.add({ ...decision, verdict: plainVerdict(verdict) });
      if (serial < (examples[EXAMPLES - 1]?.serial ?? Infinity) && objections(decision).length > 0)
        examples = [...examples, decision].sort(bySerial).slice(0, EXAMPLES);
    },
  });
  await feed(file, replay);
  await decisions?.write();
  for (const decision of reported.sorted()) report?.observe({ ...decision, gate: null });
  reported.clear();

  replay.openIncidents().forEach(onIncident);
  const incidents = [...latest.values()];
  if (flags.incidents !== undefined) await writeIncidents(flags.incidents, incidents);

  const outcome = tally.outcome();
  noteLearning(config, replay, onNote);
  if (model) noteStrangers(model, replay, onNote);
  if (flags.report !== undefined) await report?.write(flags.report, outcome, notes, incidents);
  if (cleaned) {
    const source = { files: file.paths.map((path) => basename(path)) };
    const written = await cleaned.write({
      config,
      model: model ? modelId(model) : null,
      edits: [],
      source,
    });
    const what = flags.every
      ? `${counted(written, 'interval')} from`
      : `${counted(written, 'reading')} of`;
    note(`Wrote ${what} ${counted(outcome.rows, 'row')}.`);
  }
  if (flags.out === '-') return;
  if (flags.json) return printJson(outcome);
  print(formatOutcome(outcome));
  if (incidents.length > 0) print(`\n${formatIncidents(incidents)}`);
  const refused = examples.flatMap(objections);
  if (refused.length > 0)
    print(`\n${table(['row', 'reason', 'detail'], refused.slice(0, EXAMPLES))}`);
}

async function writerFor(flags: ReplayFlags): Promise<ReadingsWriter | null> {
  const { out, json } = flags;
  if (out === '-' && json) {
    throw new UsageError('--json and --out - both need standard output. Name a file with --out.');
  }
  if (out !== undefined) return readingsWriter(flags);
  const idle = (['format', 'every', 'fill', 'sum'] as const).find((name) => flags[name]);
  if (idle) throw new UsageError(`--${idle} is that of the file to write, so it needs --out.`);
  return null;
}

function withFlags(input: FleetInput, type: string, flags: ReplayFlags): Config {
  const { warmup, rejectRate, profile, enforce, observeOnly, seed, partitions } = flags;
  const gate = { warmup, rejectRate, profile, enforce, observeOnly, seed };
  const config = parseConfig(withOnlyType(input, type, { gate }));
  if (partitions === undefined || partitions === config.partitions.length) return config;
  return parseConfig(withOnlyType(input, type, { gate, partitions: numbered(partitions) }));
}

async function feed(file: ReadingsFile, replay: Replay): Promise<void> {
  let rows = 0;
  for await (const batch of file.batches) {
    for (const row of batch) replay.push(row, row.row);
    rows += batch.length;
    const share = file.progress();
    progress(`${counted(rows, 'row')}${share === null ? '' : `, ${Math.floor(100 * share)}%`}`);
  }
  replay.finish();
}

/** Says what the counts alone would hide. */
function noteLearning(config: Config, { snapshot }: Replay, notify: Notify): void {
  if (!snapshot) return;
  const { adoptions, learning, regime } = describeSnapshot(config, snapshot);
  if (adoptions > 0) notify(`New regimes adopted: ${count(adoptions)}.`);
  if (learning.length > 0) notify(`Too few values to judge: ${learning.join(', ')}.`);
  if (regime) notify(`The file ends in a new regime that was not adopted: ${regime.detail}.`);
}

function noteStrangers({ variables }: TaughtModel, { fleet }: Replay, notify: Notify): void {
  const names = [...fleet.opened()].map(({ name }) => name);
  const strangers = names.filter(
    (name) => !variables.some(({ devices }) => deviceKey(name) in devices),
  );
  if (names.length === 0) notify('The model judges nothing, since the rows have no device.');
  if (strangers.length > 0)
    notify(
      `The model was not taught on ${list(strangers)}, and judges them only while they resemble its own devices.`,
    );
}

function bySerial(a: FinalDecision, b: FinalDecision): number {
  return a.serial - b.serial;
}

type Objection = [row: number, reason: string, detail: string];

/** Why a reading was refused, or else why each of its bad values was. */
function objections({ row, verdict }: FinalDecision): Objection[] {
  const { reason, detail, findings = [] } = verdict;
  if (reason !== null) return [[row, reason, detail ?? '']];
  return findings.filter(({ quality }) => quality === 'bad').map((f) => [row, f.reason, f.detail]);
}
