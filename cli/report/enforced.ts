import type { Verdict } from '../../lib/domain/reading.js';

/** A report shows what the gate would do, so what observe-only mode flags counts as rejected. */
export function enforced({ verdict, reason }: Verdict): Verdict['verdict'] {
  return verdict === 'accepted' && reason !== null ? 'rejected' : verdict;
}
