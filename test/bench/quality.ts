/**
 * npm run bench:quality -- DIR (--help lists the flags)
 * DIR holds CSV files, and optionally other detectors' scores on them in peers.json. Those in field/,
 * fleets/ and cases/ are judged value by value, and those in streams/, tabular/ and skab/ as whole
 * readings. Every setting is the default, except the warm-up's length.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { print } from '../../cli/terminal.js';
import { CASE_NAMES } from '../support/cases/index.js';
import { ablation } from './quality/ablation.js';
import { cases } from './quality/cases.js';
import { field } from './quality/field.js';
import { namesIn } from './quality/files.js';
import { fleets } from './quality/fleets.js';
import { caseIncidents, fieldIncidents } from './quality/incidents.js';
import { readOptions } from './quality/options.js';
import { varyParameters } from './quality/parameters.js';
import type { Benchmark } from './quality/report.js';
import { seeded } from './quality/seeded.js';
import { SUITES, wholeReadings } from './quality/whole-readings.js';

const BY_VALUE = {
  field: [field, fieldIncidents],
  fleets: [fleets],
  cases: [cases, caseIncidents],
};

const options = readOptions([...Object.keys(BY_VALUE), ...SUITES.map(({ folder }) => folder)]);
const { root = '', only, file, enforce, vary, seeds, ablate } = options;
const isChosen = (set: string) =>
  root !== '' && (only?.includes(set) ?? true) && existsSync(join(root, set));

const benchmarks: Benchmark[] = [];
for (const [set, loaders] of Object.entries(BY_VALUE)) {
  const names = isChosen(set) ? namesIn(join(root, set), file) : [];
  if (names.length === 0) continue;
  for (const load of loaders) benchmarks.push(await load(join(root, set), names));
}
const generated = CASE_NAMES.filter((name) => name.includes(file));
if (seeds && generated.length > 0) benchmarks.push(seeded(generated, seeds));
const suites = SUITES.filter(({ folder }) => isChosen(folder));
if (benchmarks.length + suites.length === 0) options.usage();

varyParameters(vary);
const trial = { enforce };
if (ablate && benchmarks.length > 0) print(`${ablation(benchmarks, trial)}\n`);
else for (const benchmark of benchmarks) print(`${benchmark(trial).text}\n`);
for (const suite of suites) print(`${wholeReadings(root, suite, file)}\n`);
