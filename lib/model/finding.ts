import type { Value } from './values.js';

/** Something that is held against one value of a reading. */
export interface Finding {
  readonly variable: string;
  /** No real process gives a `bad` value. A `suspect` one is unusual, and the world may have produced it. */
  readonly quality: 'suspect' | 'bad';
  /** A short stable code, such as `stuck`. docs/gate.md lists them. */
  readonly reason: string;
  /** For a value that could not be read, the start of what was sent. */
  readonly value: Value;
  /** The band that the value should have been in, in its own unit. Null where there is none. */
  readonly expected: readonly [low: number, high: number] | null;
  /** All of this in words. */
  readonly detail: string;
}

export const NO_FINDINGS: readonly Finding[] = [];

/** The reason of the findings that a taught model gives. */
export const TAUGHT = 'taught';

/** What a person can flag a value as. */
export const QUALITIES = ['bad', 'suspect', 'good'] as const;

/** What a person has said of a value. Null if nobody has looked, or they were unsure. */
export type Label = 'good' | 'bad' | null;

/** The reason of the findings that one of the user's rules gives. */
export function ruleReason(rule: string): `rule:${string}` {
  return `rule:${rule}`;
}

export function isByRule({ reason }: Pick<Finding, 'reason'>): boolean {
  return reason.startsWith(ruleReason(''));
}

export function isBad({ quality }: Pick<Finding, 'quality'>): boolean {
  return quality === 'bad';
}

/** The reasons that say that a live sensor has left its past. A fault and a real event both do that. */
const DEPARTURES = new Set(['shifted', 'noisy', 'device-fault']);

export function isDeparture({ reason }: Pick<Finding, 'reason'>): boolean {
  return DEPARTURES.has(reason);
}

/** Whether the value may come from a broken sensor, so that nothing is learned from it. */
export function isFault(finding: Pick<Finding, 'quality' | 'reason'> | null | undefined): boolean {
  return !!finding && (isBad(finding) || isDeparture(finding));
}

export function findingFor<Own extends Pick<Finding, 'variable'>>(
  findings: readonly Own[],
  { name }: { readonly name: string },
): Own | null {
  for (let i = 0; i < findings.length; i++) if (findings[i].variable === name) return findings[i];
  return null;
}
