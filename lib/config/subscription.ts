/**
 * `recency` is the paper's top-k, and `none` its fused baseline. `diversity` is Weir's own, although
 * the paper's subscriptions call their ranking "Diversity".
 */
export const RANKINGS = ['diversity', 'recency', 'none'] as const;

/** The destinations that every stack has. `none` reaches only those who follow the subscriber. */
export const DESTINATIONS = { mqtt: 'mqtt', none: 'none' } as const;

/** The last level of the topic for answers. No subscription's id can start with an underscore. */
export const REPLY_LEVEL = '_reply';

/** Facts that are received from `expiresAt` on do not match. */
export function isLive({ expiresAt }: { readonly expiresAt: number | null }, now: number): boolean {
  return expiresAt === null || now < expiresAt;
}
