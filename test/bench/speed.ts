/**
 * npm run bench:speed [-- --python PATH]
 * Times one decision beside River's HalfSpaceTrees, and the built `weir replay` over a large file.
 */
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { count, print, table } from '../../cli/terminal.js';
import { fit, Gate, Histories } from '../../lib/gate/index.js';
import { parseConfig } from '../../lib/config/config.js';
import { normals } from '../support/normals.js';

const [PARTITIONS, VARIABLES, DEVICES] = [10, 8, 50];
const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const names = Array.from({ length: VARIABLES }, (_, j) => `v${j}`);
const options = { python: { type: 'string', default: process.env.PYTHON ?? 'python3' } } as const;
const { python } = parseArgs({ options }).values;

/** Devices in ten overlapping groups, each reporting once a minute. */
function* readings(total: number) {
  const noise = normals();
  const centres = Array.from({ length: PARTITIONS }, () => names.map(() => noise(50, 3)));
  for (let i = 0; i < total; i++) {
    yield {
      device: `device-${i % DEVICES}`,
      time: Date.UTC(2026, 0) + 60_000 * Math.floor(i / DEVICES),
      values: centres[i % PARTITIONS].map((centre) => Math.round(1000 * noise(centre, 2)) / 1000),
    };
  }
}

/** The processor time of one call, in the best of several passes over the items. */
function microseconds<T>(items: T[], work: (item: T) => void) {
  const passes = Array.from({ length: 10 }, () => {
    const before = process.cpuUsage();
    for (const item of items) work(item);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / items.length;
  });
  return Math.min(...passes);
}

function timeDecisions() {
  const config = parseConfig({
    name: 'bench',
    partitions: Array.from({ length: PARTITIONS }, (_, k) => `p${k}`),
    variables: Object.fromEntries(names.map((name) => [name, {}])),
  });
  const rows = [...readings(50_000)];
  const gate = new Gate(config, fit(config, rows.slice(0, config.gate.warmup)));
  const histories = new Histories();
  const learner = gate.learner();
  const alone = microseconds(rows, (row) => gate.judge(row, null, null));
  const withHistory = microseconds(rows, (row) => gate.judge(row, null, histories.of(row)));
  const learning = microseconds(rows, (row) =>
    learner.add(row, gate.judge(row, null, histories.of(row))),
  );

  const input = JSON.stringify(rows.slice(0, 5000).map(({ values }) => values));
  const run = spawnSync(python, [here('speed/half_space_trees.py')], { input, encoding: 'utf8' });
  const river = run.status === 0 ? JSON.parse(run.stdout) : null;
  const line = (name: string, own: number) => [
    name,
    own.toFixed(2),
    ...[river?.score, river?.scoreAndLearn].map((peer) =>
      peer ? `${(peer / own).toFixed(1)}×` : '-',
    ),
  ];
  print(`One decision, ${PARTITIONS} partitions, ${VARIABLES} variables`);
  print(
    table(
      ['work', 'µs', "against River's score", 'against its score and learn'],
      [
        line('score and select', alone),
        line('with device history', withHistory),
        line('with history and learning', learning),
      ],
    ),
  );
  print(
    river
      ? `River ${river.version} HalfSpaceTrees: ${river.score.toFixed(1)} µs to score, ${river.scoreAndLearn.toFixed(1)} µs to score and learn`
      : `River was not measured: ${python} cannot run it. Install it from conda-forge and pass --python.`,
  );
}

function writeCsv(path: string, total: number) {
  writeFileSync(path, `time,device,${names.join()}\n`);
  let lines: string[] = [];
  for (const { time, device, values } of readings(total)) {
    if (lines.push(`${new Date(time).toISOString()},${device},${values.join()}\n`) < 10_000)
      continue;
    appendFileSync(path, lines.join(''));
    lines = [];
  }
  appendFileSync(path, lines.join(''));
}

function timeReplay(folder: string, total: number) {
  const path = join(folder, `${total}.csv`);
  writeCsv(path, total);
  const usage =
    'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))';
  const args = [
    '--import',
    usage,
    here('../../bin/weir.js'),
    'replay',
    path,
    '--partitions',
    `${PARTITIONS}`,
    '--json',
  ];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(stderr);
  const [{ rows }, { userCPUTime, systemCPUTime, maxRSS }] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const processor = (userCPUTime + systemCPUTime) / 1e6;
  return [
    rows,
    seconds.toFixed(2),
    processor.toFixed(2),
    count(Math.round(rows / seconds)),
    Math.round(maxRSS / 1024),
  ];
}

print(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
timeDecisions();
const folder = mkdtempSync(join(tmpdir(), 'weir-speed-'));
try {
  const runs = [50_000, 500_000].map((total) => timeReplay(folder, total));
  print(`\nweir replay, from the start of the process to its end`);
  print(table(['rows', 'seconds', 'processor seconds', 'rows/s', 'peak MB'], runs));
} finally {
  rmSync(folder, { recursive: true });
}
