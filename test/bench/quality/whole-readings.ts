import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { table } from '../../../cli/terminal.js';
import { evaluate, readLabelled } from './evaluate.js';
import { readJson } from './files.js';
import { mean, verdicts } from './measures.js';
import { percent } from './report.js';

interface Peers {
  detection: Record<string, { auc: number; ap: number }>;
  offlineKMeansSpread?: number;
}

export const SUITES = [
  { folder: 'streams', gate: { warmup: 1000 }, measure: 'ap', byFile: true },
  { folder: 'tabular', gate: { warmup: 500 }, measure: 'auc', byFile: true },
  { folder: 'skab', gate: { warmup: 400, profile: 'frozen' }, measure: 'auc', byFile: false },
] as const;
const MEASURES = { ap: 'average precision', auc: 'ROC-AUC' };

/** The peer with the best mean over some files. */
function bestPeer(peers: Record<string, Peers>, files: string[], measure: 'ap' | 'auc') {
  if (!files.every((file) => file in peers)) return '-';
  const [{ name, value }] = Object.keys(peers[files[0]].detection)
    .map((name) => ({
      name,
      value: mean(files.map((file) => peers[file].detection[name][measure])),
    }))
    .sort((a, b) => b.value - a.value);
  return `${value.toFixed(3)} ${name}`;
}

/** A table of the scores and verdicts on a folder's files whose names contain `part`. They have a label for each reading. */
export function wholeReadings(
  root: string,
  { folder, gate, measure, byFile }: (typeof SUITES)[number],
  part: string,
) {
  const peers = readJson<Peers>(join(root, 'peers.json'));
  const files = readdirSync(join(root, folder))
    .filter((name) => name.endsWith('.csv') && name.includes(part))
    .map((name) => `${folder}/${name}`);
  if (files.length === 0) return `${folder} has no such file.`;
  const results = files.map((file) => evaluate(readLabelled(join(root, file)), gate));
  const line = (name: string, own: string[], runs: typeof results) => {
    const { falseRejects, recall, f1 } = verdicts(runs.flatMap(({ scored }) => scored));
    const offline = own.length === 1 ? peers[own[0]]?.offlineKMeansSpread : undefined;
    return [
      name,
      mean(runs.map((run) => run[measure])).toFixed(3),
      bestPeer(peers, own, measure),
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
  const text = table(header, [...lines, line(`all ${files.length}`, files, results)]);
  return `${text}\nIn the last line the first two figures are means over the files, and the rest are pooled.`;
}
