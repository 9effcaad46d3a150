/** Judges a device's values by a model, once enough of what followed them is known. */
import type { Variable } from '../../config/variables.js';
import { Forest } from '../../maths/forest.js';
import { isBad, TAUGHT } from '../../model/finding.js';
import type { Revision } from '../../model/revision.js';
import { Columns, type Column } from './column.js';
import { AT, describe, TOPICS, WIDTH, type Described, type Topic } from './features.js';
import { checkFit, deviceKey, type TaughtModel } from './model.js';

/** Odds that are this far below the threshold after the first trees do not reach it. */
const HOPELESS = 6;

/**
 * A device that the model was not taught on is judged only while it resembles those that it was: within
 * this many of their spreads of their centre, and no rougher than this, which is about four usual steps.
 */
const RESEMBLANCE = { level: 1, roughness: 2 };

const EXPLANATIONS: Readonly<Partial<Record<Topic, string>>> = {
  level: 'its level',
  step: 'how far it is from the values next to it',
  shift: 'how far it has moved from the level before and after',
  jump: 'a lasting jump nearby',
  rough: 'how much the values around it vary',
  flat: 'how often it repeats',
  gap: 'a gap in the readings nearby',
  checks: 'what the checks found there',
  others: "what the device's other variables did then",
};

/** What a model made of some of one sensor's values. */
export interface Judged {
  readonly column: Column;
  readonly first: number;
  readonly end: number;
  /** In time order. */
  readonly revisions: readonly Revision[];
}

export class Judge {
  /** Of each of the model's variables among a reading's values. */
  readonly places: readonly number[];
  private readonly forest: Forest;
  /** The variables whose values may be marked, and never withheld. */
  private readonly unenforced: readonly string[];

  /** @throws WeirError if the model does not fit. */
  constructor(
    private readonly model: TaughtModel,
    variables: readonly Variable[],
  ) {
    checkFit(model, variables);
    this.places = model.variables.map(({ name }) =>
      variables.findIndex((variable) => variable.name === name),
    );
    this.unenforced = variables.filter(({ enforce }) => enforce === false).map(({ name }) => name);
    this.forest = new Forest(model.trees);
  }

  newColumns(): Columns {
    return new Columns(this.model.variables.map(({ name }) => name));
  }

  /** Judges the values from after one time up to another. */
  judge(device: string, columns: Columns, after: number, until: number): Judged[] {
    const key = deviceKey(device);
    const { variables } = this.model;
    const sensors = variables.map(({ scale, devices }, i) => ({
      column: columns.all[i],
      scale: devices[key] ?? scale,
      fleet: scale,
    }));
    return describe(sensors, after, until).flatMap((described, i) => {
      const [{ threshold, devices }, column] = [variables[i], columns.all[i]];
      if (threshold === null) return [];
      const runs = this.runsIn(column, described, threshold, key in devices);
      const revisions = runs.map((run) => this.revisionOf(device, column, described, run));
      return { column, first: described.first, end: described.end, revisions };
    });
  }

  private runsIn(
    { findings }: Column,
    { first, end, features }: Described,
    threshold: number,
    isKnown: boolean,
  ): Run[] {
    const runs: Run[] = [];
    for (let i = first, at = 0; i < end; i++, at += WIDTH) {
      const finding = findings[i];
      if ((finding && isBad(finding)) || !(isKnown || resembles(features, at))) continue;
      const odds = this.forest.odds(features, at, threshold - HOPELESS);
      if (odds <= threshold) continue;
      if (runs.at(-1)?.last !== i - 1) runs.push({ first: i, last: i, worst: i, odds });
      const run = runs[runs.length - 1];
      run.last = i;
      if (odds > run.odds) Object.assign(run, { worst: i, odds });
    }
    return runs;
  }

  private revisionOf(
    device: string,
    { name, times, findings }: Column,
    { first, features }: Described,
    run: Run,
  ): Revision {
    const replaced = findings.slice(run.first, run.last + 1);
    const at = (run.worst - first) * WIDTH;
    const detail = `${name} is like values that were flagged as bad, mainly by ${this.explain(features.subarray(at, at + WIDTH))}`;
    return {
      ...{ device, variable: name, first: times[run.first], last: times[run.last] },
      replaces: [...new Set(replaced.map((finding) => finding?.reason ?? null))],
      finding: {
        quality: this.unenforced.includes(name) ? 'suspect' : 'bad',
        reason: TAUGHT,
        expected: null,
        detail,
      },
    };
  }

  /** Names the topic that would lower the odds most if its features were ordinary. */
  private explain(features: Float32Array): string {
    const { usual } = this.model;
    const tried = Object.entries(EXPLANATIONS).map(([topic, words]) => {
      const ordinary = features.map((feature, f) => (TOPICS[f] === topic ? usual[f] : feature));
      return { words, odds: this.forest.odds(ordinary, 0) };
    });
    return tried.reduce((a, b) => (b.odds < a.odds ? b : a)).words;
  }
}

/** Neighbouring values that the model calls bad, by their places, and the one that it is surest of. */
interface Run {
  readonly first: number;
  last: number;
  worst: number;
  odds: number;
}

function resembles(features: Float32Array, at: number): boolean {
  return (
    Math.abs(features[at + AT.farLevel]) <= RESEMBLANCE.level &&
    features[at + AT.rough400] <= RESEMBLANCE.roughness
  );
}
