/**
 * `recency` is the paper's top-k, and `none` its fused baseline. `diversity` is Weir's own, although
 * the paper's subscriptions call their ranking "Diversity".
 */
export const RANKINGS = ['diversity', 'recency', 'none'] as const;
export type Ranking = (typeof RANKINGS)[number];

/** The destinations that every stack has. `none` reaches only those who follow the subscriber. */
export const DESTINATIONS = { mqtt: 'mqtt', none: 'none' } as const;

/** The last level of the topic for answers. No subscription's id can start with an underscore. */
export const REPLY_LEVEL = '_reply';

/** The subscription of Pavlopoulou and Curry's paper (its equation 2), with every default filled in. */
export interface Subscription {
  readonly subscriber: string;
  /** Unique among the subscriber's subscriptions, and the last level of its topic. */
  readonly id: string;
  /** An id, an IRI, keywords or `*`. */
  readonly entity: string;
  readonly k: number;
  readonly windowSize: number;
  readonly ranking: Ranking;
  /** Seconds from a window's first event to its closing, at the most. */
  readonly maxWait: number;
  /** Properties that come first. */
  readonly pinned: readonly string[];
  /** Stay silent when a summary says nothing new. */
  readonly onlyChanges: boolean;
  /** On a stack, begin with a summary of each matching device's last good values. */
  readonly fromCurrent?: boolean;
  /** `mqtt`, `none`, or a name under `summaries.destinations`. */
  readonly destination: string;
  /** In milliseconds since 1970. Facts received from then on do not match. */
  readonly expiresAt: number | null;
}

export function isLive({ expiresAt }: Subscription, now: number): boolean {
  return expiresAt === null || now < expiresAt;
}
