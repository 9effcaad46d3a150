import type { Frame, Point } from '../data.js';

/** Whether a point's value of a variable was bad, or is why its whole reading was refused. */
export function blames({ detail, marks = [] }: Point, variable: string): boolean {
  return marks.some((m) => m.variable === variable && (detail !== null || m.quality === 'bad'));
}

/** `elsewhere`: the reading was refused, but only for variables that the chart does not show. */
export type Standing = 'good' | 'suspect' | 'refused' | 'elsewhere';

/** How a point stands in a chart of the variables `shown`. */
export function standingOf(point: Point, frame: Frame, shown: readonly number[]): Standing {
  const { detail, marks = [] } = point;
  const names = frame.variables.filter((_, i) => shown.includes(i)).map(({ name }) => name);
  if (names.some((name) => blames(point, name))) return 'refused';
  if (detail !== null) return marks.length > 0 ? 'elsewhere' : 'refused';
  return marks.some(({ variable }) => names.includes(variable)) ? 'suspect' : 'good';
}

/** Whether a point belongs to the bulk of the data, in a chart of the variables `shown`. */
export function isKept(point: Point, frame: Frame, shown: readonly number[]): boolean {
  const standing = standingOf(point, frame, shown);
  return standing === 'good' || standing === 'suspect';
}
