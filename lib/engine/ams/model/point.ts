import { oncePer } from '../../../collections.js';
import type { Variable } from '../../../config/variables.js';
import type { Value } from '../../../model/reading.js';
import { isMissing, numberOf } from '../../../model/values.js';
import { zeros } from '../../../maths/vectors.js';
import { describes, hasAxis, hasLabels, standardise, type Axis } from './axes.js';
import { addLabel, labelOf, type Categories } from './categories.js';

/** A reading as the models see it. */
export interface Point {
  /** One standardised value for each axis; NaN where it is missing. */
  readonly z: Float64Array;
  /** One label for each nominal and binary variable that is judged. */
  readonly labels: (string | null)[];
  /** The missing axes, as a string with one character code for each, which can be a map's key. */
  gaps: string;
  /** How many axes and labels are present. */
  known: number;
}

/** A variable, and its place in a reading's values. */
export interface Column {
  readonly variable: Variable;
  readonly index: number;
  /** Relative to the heaviest variable's, so at most 1. */
  readonly weight: number;
}

/** Turns readings into points. It matches variables to a snapshot's axes by name, so either may have changed. */
export class Standardiser {
  /** For each axis; undefined where its variable is no longer judged. */
  readonly columns: readonly (Column | undefined)[];
  readonly weights: readonly number[];
  /** The nominal and binary variables that are judged. */
  readonly labelled: readonly Column[];
  /** Variables that are to be judged, and have no axis yet. */
  readonly newVariables: readonly Column[];

  /** Most exchanges leave the axes as they were, so one is reused. */
  static readonly for = oncePer((variables: readonly Variable[]) =>
    oncePer((axes: readonly Axis[]) => new Standardiser(variables, axes)),
  );

  constructor(
    variables: readonly Variable[],
    readonly axes: readonly Axis[],
  ) {
    const heaviest = Math.max(...variables.map(({ weight }) => weight));
    const judged = variables
      .map((variable, index) => ({ variable, index, weight: variable.weight / heaviest }))
      .filter(({ weight }) => weight > 0);
    this.columns = axes.map((axis) => judged.find(({ variable }) => describes(axis, variable)));
    this.weights = this.columns.map((column) => column?.weight ?? 1);
    this.labelled = judged.filter(({ variable }) => hasLabels(variable));
    this.newVariables = judged.filter((c) => hasAxis(c.variable) && !this.columns.includes(c));
  }

  /** Whether a point has a value of the variable. */
  has({ z, labels }: Point, name: string): boolean {
    const isIt = (column: Column | undefined): boolean => column?.variable.name === name;
    const axis = this.columns.findIndex(isIt);
    return axis >= 0 ? !Number.isNaN(z[axis]) : labels[this.labelled.findIndex(isIt)] !== null;
  }

  /** Counts a point's labels. */
  countLabels(into: Categories, { labels }: Point): void {
    for (let j = 0; j < labels.length; j++) {
      const label = labels[j];
      if (label !== null) addLabel(into, this.labelled[j].variable.name, label);
    }
  }

  locate(values: readonly Value[]): Point {
    const { axes, columns, labelled } = this;
    const point: Point = { z: zeros(axes.length), labels: [], gaps: '', known: 0 };
    for (let j = 0; j < axes.length; j++) {
      const column = columns[j];
      const value = column ? numberOf(column.variable, values[column.index]) : NaN;
      point.z[j] = standardise(axes[j], value);
      if (Number.isNaN(value)) point.gaps += String.fromCharCode(j);
      else point.known++;
    }
    for (let j = 0; j < labelled.length; j++) {
      const value = values[labelled[j].index];
      point.labels[j] = isMissing(labelled[j].variable, value) ? null : labelOf(value);
      if (point.labels[j] !== null) point.known++;
    }
    return point;
  }
}

export function presentAxes(z: Float64Array): number[] {
  const present: number[] = [];
  for (let j = 0; j < z.length; j++) if (!Number.isNaN(z[j])) present.push(j);
  return present;
}

/** The point that has these axes and no labels. */
export function pointAt(z: Float64Array): Point {
  const missing = [...z.keys()].filter((j) => Number.isNaN(z[j]));
  return { z, labels: [], gaps: String.fromCharCode(...missing), known: z.length - missing.length };
}

const PATTERNS_KEPT = 64;

/** Builds something once for each set of missing axes, when a point first needs it. */
export class ByMissingAxes<T> {
  private readonly built = new Map<string, T>();
  private complete?: T;

  constructor(private readonly build: (present: number[]) => T) {}

  for({ gaps, z }: Pick<Point, 'gaps' | 'z'>): T {
    if (gaps === '') return (this.complete ??= this.build(presentAxes(z)));
    let value = this.built.get(gaps);
    if (value === undefined) {
      if (this.built.size >= PATTERNS_KEPT) this.built.clear();
      this.built.set(gaps, (value = this.build(presentAxes(z))));
    }
    return value;
  }
}
