import type { Variable } from '../../config/variables.js';
import type { Label } from '../../model/finding.js';
import type { Revision } from '../../model/revision.js';
import type { Value } from '../../model/values.js';
import { Columns, type BriefFinding } from './column.js';

export interface LabelledDevice {
  readonly name: string;
  readonly columns: Columns;
  /** One for each value of each column. */
  readonly labels: readonly Label[][];
}

/** A fleet's values, with what the checks and people have said of them. */
export class Lesson {
  /** A counter is left out, since its later values are never like its earlier ones. */
  readonly variables: readonly Variable[];
  /** A device is listed again each time that its clock is set back. */
  readonly devices: LabelledDevice[] = [];
  private readonly current = new Map<string, LabelledDevice>();
  private readonly places: readonly number[];

  constructor(all: readonly Variable[]) {
    this.variables = all.filter(
      ({ type, weight }) => weight > 0 && (type === 'numeric' || type === 'angle'),
    );
    this.places = this.variables.map((variable) => all.indexOf(variable));
  }

  /** @param labels One for each of `values`. */
  add(
    device: string,
    time: number,
    values: readonly Value[],
    findings: readonly BriefFinding[],
    labels: readonly Label[] = [],
  ): void {
    const { variables, places, current } = this;
    let labelled = current.get(device);
    if (!labelled || labelled.columns.needsRestart) {
      const columns = new Columns(variables.map(({ name }) => name));
      labelled = { name: device, columns, labels: variables.map(() => []) };
      current.set(device, labelled);
      this.devices.push(labelled);
    }
    if (!labelled.columns.add(time, values, places, findings)) return;
    for (let i = 0; i < places.length; i++)
      if (typeof values[places[i]] === 'number') labelled.labels[i].push(labels[places[i]] ?? null);
  }

  /** Bad stretches that start together are one fault. */
  count(): { faults: number; good: number } {
    const starts = new Set<number>();
    let good = 0;
    for (const { columns, labels } of this.devices) {
      labels.forEach((series, v) =>
        series.forEach((label, i) => {
          if (label === 'good') good++;
          if (label === 'bad' && series[i - 1] !== 'bad') starts.add(columns.all[v].times[i]);
        }),
      );
    }
    return { faults: starts.size, good };
  }

  revise(revision: Revision): void {
    this.current.get(revision.device)?.columns.revise(revision);
  }
}
