import type { IncidentKind } from '../../model/incident.js';

export interface ReasonMeaning {
  /** The kind of incident that opens if such findings last. */
  readonly kind: IncidentKind;
  /** Completes "temperature has been…". Default: the kind. */
  readonly state?: string;
  /** Whether it shows a fault, but leaves the incident's kind to any other reason. */
  readonly isVague?: true;
}

/** The reasons that a check can give, and those of unreadable values, senders and a taught model. */
export const REASONS = {
  range: { kind: 'range', state: 'out of range' },
  implausible: { kind: 'range', state: 'out of range' },
  sender: { kind: 'range', state: 'marked bad by its sender' },
  flatline: { kind: 'stuck' },
  stuck: { kind: 'stuck' },
  required: { kind: 'missing' },
  unreadable: { kind: 'unreadable' },
  shifted: { kind: 'shifted', state: 'away from its usual level' },
  counter: { kind: 'shifted', state: 'miscounting' },
  'device-fault': { kind: 'shifted', state: 'in doubt', isVague: true },
  spike: { kind: 'noisy', state: 'spiking', isVague: true },
  noisy: { kind: 'noisy' },
  drifting: { kind: 'drifting' },
  taught: { kind: 'taught' },
} as const satisfies Record<string, ReasonMeaning>;

/** An outlier opens no incident, since real events are outliers too. Nor does a rule's finding. */
export type Reason = keyof typeof REASONS | 'outlier' | `rule:${string}`;
