import type { Frame, Point } from '../data.js';

/** Each clause of an explanation starts with the variable that it is about. */
export function blames({ detail }: Point, variable: string): boolean {
  return detail !== null && `; ${detail}`.includes(`; ${variable} `);
}

/** Whether a point was refused only for variables that a chart does not show. */
export function isBlamedElsewhere(point: Point, frame: Frame, shown: readonly number[]): boolean {
  const blamed = frame.variables.flatMap(({ name }, i) => (blames(point, name) ? i : []));
  return blamed.length > 0 && !blamed.some((i) => shown.includes(i));
}
