import { DEFAULT_PARTITIONS, numbered } from '../../../cli/partitions.js';
import { FinalReplay } from '../../../cli/replay/final-replay.js';
import { parseConfig, type ConfigInput } from '../../../lib/config/config.js';
import type { Reading, Unreadable } from '../../../lib/model/reading.js';

/** A `bad` value must be withheld and a `good` one stored. Null is not counted. */
export type Label = 'good' | 'bad' | null;

/** A stream in order of arrival, with a label for each value. */
export interface LabelledStream {
  readonly variables: NonNullable<ConfigInput['variables']>;
  readonly rows: readonly { reading: Reading | Unreadable; labels: readonly Label[] }[];
  /** The rows of the warm-up, which do not count. Default: the gate's own. */
  readonly warmup?: number;
}

export interface Trial {
  readonly enforce: 'value' | 'reading';
}

/** What became of one labelled value. */
export interface Outcome {
  readonly reading: Reading | Unreadable;
  readonly variable: string;
  readonly bad: boolean;
  /** Its reading was refused, or a finding calls it bad. */
  readonly withheld: boolean;
  /** Withheld or suspect. */
  readonly marked: boolean;
  /** That of its finding, if it has one. */
  readonly reason?: string;
}

/** Replays a stream as `weir replay` does, and reports on the final finding of each labelled value after the warm-up. */
export function replayLabelled(
  { variables, rows, warmup }: LabelledStream,
  { enforce }: Trial,
  observe: (outcome: Outcome) => void,
) {
  const partitions = numbered(DEFAULT_PARTITIONS);
  const config = parseConfig({ name: 'bench', partitions, variables, gate: { enforce, warmup } });
  const replay = new FinalReplay(config, {
    onFinal({ row, reading, verdict }) {
      if (row <= config.gate.warmup) return;
      rows[row - 1].labels.forEach((label, j) => {
        if (label === null) return;
        const variable = config.variables[j].name;
        const finding = verdict.findings?.find((found) => found.variable === variable);
        const withheld = verdict.verdict !== 'accepted' || finding?.quality === 'bad';
        const marked = withheld || finding !== undefined;
        observe({
          reading,
          variable,
          bad: label === 'bad',
          withheld,
          marked,
          reason: finding?.reason,
        });
      });
    },
  });
  for (const { reading } of rows) replay.push(reading);
  replay.finish();
}

/** Counts outcomes. A share of no values is NaN. */
export class Confusion {
  private readonly good = { all: 0, withheld: 0, marked: 0, drifting: 0 };
  private readonly bad = { all: 0, withheld: 0, marked: 0, drifting: 0 };

  add({ bad, withheld, marked, reason }: Outcome) {
    const counts = bad ? this.bad : this.good;
    counts.all++;
    if (withheld) counts.withheld++;
    if (marked) counts.marked++;
    if (reason === 'drifting') counts.drifting++;
  }

  get shares() {
    const { good, bad } = this;
    return {
      lost: good.withheld / good.all,
      goodMarked: good.marked / good.all,
      calledDrifting: good.drifting / good.all,
      caught: bad.withheld / bad.all,
      marked: bad.marked / bad.all,
      f1: (2 * bad.withheld) / (bad.all + bad.withheld + good.withheld),
      markedF1: (2 * bad.marked) / (bad.all + bad.marked + good.marked),
    };
  }
}

export function measure(stream: LabelledStream, trial: Trial) {
  const confusion = new Confusion();
  replayLabelled(stream, trial, (outcome) => confusion.add(outcome));
  return confusion.shares;
}
