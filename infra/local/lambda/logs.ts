import { appendFileSync, renameSync, statSync } from 'node:fs';

/** When the file reaches this size, it replaces the one older file that is kept. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export interface LogLine {
  /** The function's name, such as `gate`. */
  readonly source: string;
  readonly text: string;
}

export interface Metric {
  readonly source: string;
  readonly name: string;
  readonly value: number;
}

export interface LogListeners {
  readonly onLog?: (line: LogLine) => void;
  readonly onMetric?: (metric: Metric) => void;
}

/** CloudWatch's embedded metric format. */
interface EmbeddedMetrics extends Record<string, unknown> {
  _aws?: { CloudWatchMetrics?: { Metrics: { Name: string }[] }[] };
}

/** CloudWatch: keeps what a function prints in the file at `path`, if any, and reads the metrics in it. */
export function writeLog(
  { onLog, onMetric }: LogListeners,
  path: string | undefined,
  source: string,
  output: string,
): void {
  for (const text of output.split('\n').filter(Boolean)) {
    if (path) appendFileSync(path, `${new Date().toISOString()} ${source} ${text}\n`);
    if (path && statSync(path).size >= MAX_FILE_BYTES) renameSync(path, `${path}.1`);
    onLog?.({ source, text });
    if (onMetric) for (const metric of metricsIn(text)) onMetric({ source, ...metric });
  }
}

function metricsIn(text: string): Omit<Metric, 'source'>[] {
  if (!text.startsWith('{"_aws":')) return [];
  const record = JSON.parse(text) as EmbeddedMetrics;
  return (record._aws?.CloudWatchMetrics ?? [])
    .flatMap(({ Metrics }) => Metrics)
    .flatMap(({ Name }) => [record[Name]].flat().map((v) => ({ name: Name, value: Number(v) })));
}
