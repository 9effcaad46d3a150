/** An edit as users get it. */
import { iso } from '../time.js';
import type { Correction, Flag, Signature, Stretch } from './annotation.js';
import { count } from './wording.js';

export interface EditRecord extends Stretch, Signature {
  readonly id: string;
  readonly kind: 'flag' | 'correct' | 'release' | 'set' | 'model' | 'apply' | 'undo';
  readonly type: string;
  /** When it was made. */
  readonly at: number;
  /** For a flag. */
  readonly as?: Flag['quality'];
  readonly exceptBad?: boolean;
  /** For a correction. */
  readonly scale?: number;
  readonly offset?: number;
  readonly drift?: number;
  readonly unit?: string;
  /** For a change of a setting: its path, and its new value. Null takes it away. */
  readonly setting?: string;
  readonly value?: unknown;
  /** The id of a taught model that is installed or applied, or null for its removal, and how many stretches it withholds. */
  readonly model?: string | null;
  readonly stretches?: number;
  /** For an undo, the id of what it cancels. */
  readonly undoes?: string;
  /** The id of the undo that cancels it. Null while it is in force. */
  readonly undoneBy: string | null;
  /** The id of the incident that it settles. */
  readonly incident?: string;
}

/** What it does, in a few words. */
export function effectOf(edit: EditRecord): string {
  const { kind, as, scale = 1, offset = 0, drift = 0, undoes, setting, value } = edit;
  const { exceptBad, model, stretches = 0 } = edit;
  if (kind === 'set') return `set ${setting} to ${JSON.stringify(value)}`;
  if (kind === 'flag') return `flag as ${as}${exceptBad ? ', except what is bad' : ''}`;
  if (kind === 'model') return model ? `install model ${model}` : 'remove the model';
  if (kind === 'apply')
    return `withhold ${count(stretches)} ${stretches === 1 ? 'stretch' : 'stretches'} by model ${model}`;
  if (kind === 'undo') return `undo ${undoes}`;
  const terms = [
    scale !== 1 && `scale ${scale}`,
    offset !== 0 && `offset ${offset}`,
    drift !== 0 && `drift ${drift}`,
  ];
  return [kind, ...terms.filter(Boolean)].join(' ');
}

/** With ISO 8601 times. */
export function editJson(edit: EditRecord): object {
  const { from, to, at } = edit;
  return { ...edit, from: iso(from), to: to === null ? null : iso(to), at: iso(at) };
}

/** What a correction makes of a number that was read at `time`. */
export function calibrated(
  value: number,
  time: number,
  terms: Pick<Stretch & Correction, 'from' | 'to' | 'scale' | 'offset' | 'drift'>,
): number {
  const { from, to, scale, offset, drift } = terms;
  return value * scale + offset + drift * (to === null ? 0 : (time - from) / (to - from));
}
