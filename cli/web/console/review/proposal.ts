/** An edit that is being prepared, and what it would make of the values. */
import type { HistoryPoint } from '../../../../lib/client/review/history.js';
import { calibrated } from '../../../../lib/model/edit-record.js';
import type { Span } from '../../parts/layout.js';

export type Sensor = Readonly<Record<'device' | 'variable', string>>;

export const ACTIONS = {
  bad: { key: 'b', label: 'Flag as bad' },
  suspect: { key: 's', label: 'Flag as suspect' },
  good: { key: 'g', label: 'Pass' },
  rest: { key: 'r', label: 'Pass the rest' },
  correct: { key: 'c', label: 'Correct' },
} as const;

export type Action = keyof typeof ACTIONS;

export interface Proposal extends Span {
  /** Absent while the stretch is only selected. */
  readonly action?: Action;
  readonly scale: number;
  readonly offset: number;
  readonly drift: number;
}

export function selecting({ from, to }: Span): Proposal {
  return { from, to, scale: 1, offset: 0, drift: 0 };
}

/** Whether there is an edit to preview at that time. */
export function covers(proposal: Proposal | null, time: number): proposal is Proposal {
  return !!proposal?.action && time >= proposal.from && time < proposal.to;
}

/** The clean value that a point in its stretch would have. */
export function previewOf(proposal: Proposal, [time, raw, clean]: HistoryPoint): number | null {
  const { action } = proposal;
  if (action === 'correct') return clean === null ? null : calibrated(clean, time, proposal);
  if (action === 'bad') return null;
  return action === 'rest' ? clean : (clean ?? raw);
}

/** The route and the body that make the edit. */
export function requestOf({ action, from, to, ...terms }: Proposal): [path: string, body: object] {
  if (action === 'correct') return ['correct', { from, to, ...terms }];
  const verdict = action === 'rest' ? { as: 'good', exceptBad: true } : { as: action };
  return ['flag', { from, to, ...verdict }];
}

/** A span around the same middle, or around `pivot`, that is `factor` times as long. */
export function zoomed({ from, to }: Span, factor: number, pivot = (from + to) / 2): Span {
  const start = Math.floor(pivot - (pivot - from) * factor);
  return { from: start, to: Math.max(Math.ceil(pivot + (to - pivot) * factor), start + 10) };
}

export function shifted({ from, to }: Span, share: number): Span {
  const by = Math.round(share * (to - from));
  return { from: from + by, to: to + by };
}
