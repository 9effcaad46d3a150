import { closeSync, fstatSync, openSync, renameSync, writeSync } from 'node:fs';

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

/** CloudWatch: keeps what the functions print, and reads the metrics in it. */
export class Logs {
  private file?: { descriptor: number; bytes: number };

  constructor(
    private readonly listeners: LogListeners,
    private readonly path?: string,
  ) {}

  write(source: string, output: string): void {
    for (const text of output.split('\n').filter(Boolean)) {
      this.append(`${new Date().toISOString()} ${source} ${text}\n`);
      this.listeners.onLog?.({ source, text });
      if (!this.listeners.onMetric) continue;
      for (const metric of metricsIn(text)) this.listeners.onMetric({ source, ...metric });
    }
  }

  close(): void {
    if (this.file) closeSync(this.file.descriptor);
    this.file = undefined;
  }

  private append(line: string): void {
    if (!this.path) return;
    if (!this.file) {
      const descriptor = openSync(this.path, 'a');
      this.file = { descriptor, bytes: fstatSync(descriptor).size };
    }
    this.file.bytes += writeSync(this.file.descriptor, line);
    if (this.file.bytes < MAX_FILE_BYTES) return;
    this.close();
    renameSync(this.path, `${this.path}.1`);
  }
}

function metricsIn(text: string): Omit<Metric, 'source'>[] {
  if (!text.startsWith('{"_aws":')) return [];
  const record = JSON.parse(text) as EmbeddedMetrics;
  return (record._aws?.CloudWatchMetrics ?? [])
    .flatMap(({ Metrics }) => Metrics)
    .flatMap(({ Name }) => [record[Name]].flat().map((v) => ({ name: Name, value: Number(v) })));
}
