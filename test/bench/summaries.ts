/** npm run bench:summaries -- [DIR] [--fit] [--only paper|esbm|speed|stack] */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { note, print, table } from '../../cli/terminal.js';
import {
  fMeasure,
  mean,
  readEntities,
  scoreRow,
  SIZES,
  sourcesOf,
  summarise,
} from './summaries/esbm.js';
import { crossValidation, fit } from './summaries/fit.js';
import { INTERVAL_MS, runApproach, type Approach } from './summaries/paper.js';
import { FACTS_PER_MESSAGE, FACTS_PER_SECOND, stackLatencies } from './summaries/stack.js';
import { throughput, WORKLOADS } from './summaries/speed.js';

const SEEDS = [1, 2, 3, 4, 5];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { fit: { type: 'boolean' }, only: { type: 'string' } },
});
for (const [name, section] of Object.entries({ paper, esbm, speed, stack })) {
  if ((flags.only ?? name) === name) await section();
}

function paper() {
  const approaches = [50, 100].flatMap((windowSize): Approach[] => [
    { name: 'separate', windowSize },
    { name: 'none', windowSize },
    ...[5, 10, 15, 20, 25, 30].map((k) => ({ name: 'recency' as const, windowSize, k })),
    { name: 'diversity', windowSize, k: 10 },
  ]);
  const labels = {
    separate: 'not fused',
    none: 'fused',
    recency: 'top-k',
    diversity: 'top-k, diversity',
  };
  const rows = approaches.map((approach) => {
    const runs = SEEDS.map((seed) => runApproach(approach, seed));
    const average = (key: keyof (typeof runs)[0]) => mean(runs.map((run) => run[key]));
    const percent = (key: keyof (typeof runs)[0]) => `${(100 * average(key)).toFixed(1)}%`;
    return [
      approach.windowSize,
      labels[approach.name],
      String(approach.k ?? ''),
      average('notifications'),
      Math.round(average('forwarded')),
      percent('saved'),
      percent('duplicatesIn'),
      percent('duplicatesOut'),
      average('fScore').toFixed(2),
      average('latencyMs').toFixed(2),
    ];
  });
  print(
    `The paper's experiment: 50 publishers, a fact every ${INTERVAL_MS} ms, the mean of ${SEEDS.length} runs`,
  );
  const header = 'window,approach,k,sent,messages,saved,duplicates in,out,F-score,latency ms';
  print(`${table(header.split(','), rows)}\n`);
}

function esbm() {
  const [root] = positionals;
  if (root === undefined) return note('Name the data folder for the ESBM F-measure.');
  const folder = existsSync(join(root, 'entities')) ? join(root, 'entities') : root;
  const entities = existsSync(folder) ? readEntities(folder) : [];
  if (entities.length === 0) {
    process.exitCode = 1;
    return note(`${folder} holds no .jsonl file of entities.`);
  }
  const rows = ['diversity', 'recency'].map((ranking) => [
    ranking,
    ...scoreRow(entities, (entity, k) => fMeasure(entity, summarise(entity, k, ranking), k)),
  ]);
  if (flags.fit)
    rows.push(['diversity, held out', ...scoreRow(entities, crossValidation(entities))]);
  const columns = sourcesOf(entities).flatMap((source) => SIZES.map((k) => `${source} k=${k}`));
  print(`ESBM F-measure over ${entities.length} entities`);
  print(`${table(['ranking', ...columns, 'mean'], rows)}\n`);
  if (!flags.fit) return;
  const weights = Object.entries(fit(entities)).map(([name, weight]) => [name, weight.toFixed(1)]);
  print(`${table(['trait', 'fitted weight'], weights)}\n`);
}

function speed() {
  const rows = Object.entries(WORKLOADS).flatMap(([name, workload]) =>
    ['diversity', 'recency'].map((ranking) => [
      name,
      ranking,
      throughput(workload, ranking, 0),
      throughput(workload, ranking, 10_000),
    ]),
  );
  print('Facts a second in memory: 50 subscriptions, windows of 50, k = 10');
  print(table(['facts', 'ranking', 'alone', 'beside 10,000 that do not match'], rows));
  print();
}

async function stack() {
  print(
    `Latency on the local stack: ${FACTS_PER_SECOND} facts a second, ${FACTS_PER_MESSAGE} a message`,
  );
  const header = [
    'window',
    'approach',
    'notifications',
    'latency ms',
    'of which after the closing event',
  ];
  print(table(header, await stackLatencies()));
}
