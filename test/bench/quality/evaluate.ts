import { parse } from 'csv-parse/sync';
import { readFileSync } from 'node:fs';
import { parseConfig, type ConfigInput } from '../../../lib/config/config.js';
import type { Reading } from '../../../lib/model/reading.js';
import { Replay } from '../../../lib/run/replay.js';
import { deviation, ranking, spread, verdicts, type Scored } from './measures.js';

const NOT_VARIABLES = ['time', 'datetime', 'device', 'label', 'anomaly', 'changepoint'];

export interface Labelled {
  names: string[];
  readings: (Reading & { values: number[]; fault: boolean })[];
}

export function readLabelled(path: string): Labelled {
  const [header, ...rows] = parse(readFileSync(path), { delimiter: [',', ';'] });
  const column = (...names: string[]) => header.findIndex((name) => names.includes(name));
  const [time, device, label] = [
    column('time', 'datetime'),
    column('device'),
    column('label', 'anomaly'),
  ];
  const names = header.filter((name) => !NOT_VARIABLES.includes(name));
  const columns = names.map((name) => column(name));
  const readings = rows.map((row) => ({
    // As in `weir replay`, a file with times and no device column is one logger.
    device: row[device] ?? (time < 0 ? null : 'logger'),
    time: time < 0 ? null : Date.parse(row[time]),
    values: columns.map((j) => Number(row[j])),
    fault: Number(row[label]) === 1,
  }));
  return { names, readings };
}

/** Scores whole readings, then learns. The warm-up keeps its faults, and only later rows count. */
export function evaluate({ names, readings }: Labelled, gate: ConfigInput['gate']) {
  const config = parseConfig({
    name: 'bench',
    partitions: ['a', 'b', 'c', 'd'],
    variables: Object.fromEntries(names.map((name) => [name, {}])),
    gate: { ...gate, enforce: 'reading' },
  });
  const scored: Scored[] = [];
  const stored = new Map(config.partitions.map(({ name }) => [name, [] as number[][]]));
  const replay = new Replay(config, {
    onDecision({ row, verdict: { score, partition } }) {
      const { values, fault } = readings[row - 1];
      if (partition !== null) stored.get(partition)?.push(values);
      if (row > config.gate.warmup)
        scored.push({ score: score ?? Infinity, rejected: partition === null, fault });
    },
  });
  for (const reading of readings) replay.push(reading);
  replay.finish();

  const good = readings.filter(({ fault }) => !fault);
  const scales = names.map((_, j) => deviation(good.map(({ values }) => values[j])));
  const groups = [...stored.values()].filter((rows) => rows.length > 0);
  const { adoptions } = replay.snapshot!;
  return {
    scored,
    ...ranking(scored),
    ...verdicts(scored),
    spread: spread(groups, scales),
    adoptions,
  };
}
