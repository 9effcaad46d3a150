import type { Delta } from '../gate/index.js';
import { METRICS } from '../aws/metrics.js';
import type { Stack } from '../aws/stack.js';
import type { Config } from '../config/config.js';
import { isReading } from '../domain/reading.js';
import { Tally } from '../tally/tally.js';
import { SECOND } from '../time.js';
import type { Invocation } from './batch.js';
import type { Decided, NewVerdict } from './decide.js';
import { writeDeltas } from './deltas.js';
import type { Model } from './model.js';
import type { News, Watched } from './overview.js';
import { sampler } from './sampler.js';

export type Reporter = (
  model: Model,
  decided: readonly Decided[],
  invocation: Invocation,
) => Promise<void>;

/**
 * Turns a round's fresh decisions into metrics and a delta. Only the invocation that made a
 * decision reports it, so nothing is counted twice. Retrying the messages would not bring a lost
 * report back, so its failure is not theirs.
 */
export function reporter(stack: Stack): Reporter {
  const sample = sampler(stack.config);

  return async (model, decided, invocation) => {
    const { exchangedAt } = model.head;
    if (exchangedAt) invocation.count(METRICS.snapshotAge, (Date.now() - exchangedAt) / SECOND);
    const fresh = decided.flatMap((ledger) => ledger.fresh);
    const duplicates = decided.reduce((sum, ledger) => sum + ledger.duplicates, 0);
    if (fresh.length + duplicates === 0) return;

    const tally = tallyOf(stack.config, fresh);
    const { accepted, rejected, invalid, flagged } = tally.outcome();
    // A flagged reading counts as rejected, so observe-only mode shows what the alarm would see.
    invocation.count(METRICS.accepted, accepted - flagged);
    invocation.count(METRICS.rejected, rejected + flagged);
    invocation.count(METRICS.invalid, invalid);

    const watched = decided.flatMap(toWatch);
    const news: News = { tally: tally.toData(), duplicates, watched, sample: sample(fresh) };
    try {
      await writeDeltas(stack, learnFrom(model, fresh), news);
    } catch (error) {
      invocation.warn(`The statistics may lack ${fresh.length} readings`, error);
    }
  };
}

function tallyOf(config: Config, fresh: readonly NewVerdict[]): Tally {
  const tally = new Tally(config);
  for (const { arrival, entry } of fresh) {
    tally.add(entry.verdict, isReading(arrival.input) ? arrival.input.values : []);
  }
  return tally;
}

function learnFrom({ gate, head }: Model, fresh: readonly NewVerdict[]): Delta[] {
  if (!gate) return [];
  const learner = gate.learner();
  for (const { arrival, judgement } of fresh) {
    const { input, time, publication } = arrival;
    const fitted = publication.source <= (head.fittedThrough ?? '');
    if (judgement && isReading(input) && !fitted) learner.add({ ...input, time }, judgement);
  }
  return learner.drain();
}

/** A device is reported when it has had a refusal, or has just ended a run of them. */
function toWatch({ holder, state, fresh }: Decided): Watched[] {
  const changed = state.run > 0 || fresh.some(({ entry }) => entry.run > 0);
  if (!changed || !('device' in holder)) return [];
  const refused = state.rejected + state.invalid;
  return [[holder.device, state.accepted + refused, refused, state.run]];
}
