/**
 * npm run bench:quality -- DIR
 * DIR holds labelled CSV files in streams/, tabular/ and skab/, and optionally the scores of other
 * detectors on them in peers.json. Every setting is the default, except the warm-up's length.
 */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { note, print, table } from '../../cli/terminal.js';
import { evaluate, readLabelled } from './quality/evaluate.js';
import { mean, verdicts } from './quality/measures.js';

interface Peers {
  detection: Record<string, { auc: number; ap: number }>;
  offlineKMeansSpread?: number;
}

const SUITES = [
  { folder: 'streams', gate: { warmup: 1000 }, measure: 'ap', byFile: true },
  { folder: 'tabular', gate: { warmup: 500 }, measure: 'auc', byFile: true },
  { folder: 'skab', gate: { warmup: 400, profile: 'frozen' }, measure: 'auc', byFile: false },
] as const;
const MEASURES = { ap: 'average precision', auc: 'ROC-AUC' };

const [root = ''] = process.argv.slice(2);
const suites = root ? SUITES.filter(({ folder }) => existsSync(join(root, folder))) : [];
if (suites.length === 0) {
  note('Usage: npm run bench:quality -- DIR, where DIR has a folder streams, tabular or skab.');
  process.exit(2);
}
const peersPath = join(root, 'peers.json');
const peers: Record<string, Peers> = existsSync(peersPath)
  ? JSON.parse(readFileSync(peersPath, 'utf8'))
  : {};

const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

/** The peer with the best mean over some files. */
function bestPeer(files: string[], measure: 'ap' | 'auc') {
  if (!files.every((file) => file in peers)) return '-';
  const [{ name, value }] = Object.keys(peers[files[0]].detection)
    .map((name) => ({
      name,
      value: mean(files.map((file) => peers[file].detection[name][measure])),
    }))
    .sort((a, b) => b.value - a.value);
  return `${value.toFixed(3)} ${name}`;
}

for (const { folder, gate, measure, byFile } of suites) {
  const files = readdirSync(join(root, folder))
    .filter((name) => name.endsWith('.csv'))
    .map((name) => `${folder}/${name}`);
  const results = files.map((file) => evaluate(readLabelled(join(root, file)), gate));
  const line = (name: string, own: string[], runs: typeof results) => {
    const { falseRejects, recall, f1 } = verdicts(runs.flatMap(({ scored }) => scored));
    const offline = own.length === 1 ? peers[own[0]]?.offlineKMeansSpread : undefined;
    return [
      name,
      mean(runs.map((run) => run[measure])).toFixed(3),
      bestPeer(own, measure),
      percent(falseRejects),
      percent(recall),
      f1.toFixed(3),
      offline ? (runs[0].spread / offline).toFixed(2) : '',
    ];
  };
  const lines = byFile ? files.map((file, i) => line(file, [file], [results[i]])) : [];
  const header = [
    folder,
    MEASURES[measure],
    'best peer',
    'good rejected',
    'faults rejected',
    'F1',
    'spread / k-means',
  ];
  print(`${table(header, [...lines, line(`all ${files.length}`, files, results)])}\n`);
}
print('In each last line the first two figures are means over the files, and the rest are pooled.');
