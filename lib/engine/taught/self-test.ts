/** Decides whether a model helps with a variable, from its odds for values of periods that it was not trained on. */
import { groupBy } from '../../collections.js';
import { countUpTo, sorted } from '../../maths/numbers.js';
import { PERIODS, type Example } from './examples.js';

/** The log odds above which a value may be withheld. A variable gets the first that does no harm. */
const THRESHOLDS = [0, 1, 2];

/** A model may lose this many good values for each bad one that it catches, or else this share of the good. */
const LOSS = { perCatch: 1, share: 0.001 };

/** Nobody has vouched for the values that were not reviewed, so those that a model withholds may be only this share of all. */
const MOST_UNREVIEWED = 0.03;

/**
 * A kind of fault that came in one period only cannot show a gain in another. It is still learned if
 * the model loses next to nothing, and can tell this share of those values from the good ones.
 */
const RECOGNISED = 0.5;

/**
 * Flags are arbitrary if unseen bad stretches surely rank below this. Chance gives 0.5, and six of seven
 * networks gave about 0.9.
 */
const LEAST_RANK = 0.75;

interface Scored extends Example {
  /** By the model that was not trained on its period, and by the one that was trained on all. */
  readonly odds: number;
  readonly finalOdds: number;
}

/** How many values are withheld: of the bad, of the good, and of those that nobody has reviewed. */
export interface Withheld {
  readonly caught: number;
  readonly lost: number;
  readonly unreviewed: number;
}

/** In a large lesson these are estimated from a sample. */
export interface Trial {
  readonly bad: number;
  readonly good: number;
  readonly unreviewed: number;
  /** By the checks alone, and by them with the model. */
  readonly checks: Withheld;
  readonly taught: Withheld;
}

export interface Tested {
  /** Null if the model is not to be used. */
  readonly threshold: number | null;
  readonly outcome: 'helps' | 'harmless' | 'no-flags' | 'no-gain' | 'loses-too-many';
  /** On the last period, by a model of the earlier ones. */
  readonly later: Trial;
  /** On each period in turn, by a model of the others. */
  readonly overall: Trial;
}

/**
 * Whether the flags are shown to have nothing in common that a model can see. Any model can learn a few
 * stretches by heart, so this asks how unseen stretches rank among the good values of their variable and period.
 */
export function isArbitrary(examples: readonly Scored[]): boolean {
  let [stretches, ranks] = [0, 0];
  const groups = groupBy(examples, ({ variable, period }) => variable * PERIODS + period);
  for (const group of groups.values()) {
    const good = sorted(group.filter(({ label }) => label === 'good').map(({ odds }) => odds));
    for (const { label, odds, weight, stretch } of good.length > 0 ? group : []) {
      if (label !== 'bad') continue;
      const middleRank = (countUpTo(good, odds) + countUpTo(good, odds - 1e-6)) / 2;
      stretches += weight / stretch;
      ranks += ((weight / stretch) * middleRank) / good.length;
    }
  }
  // A rank that is left to chance is even between 0 and 1, so its variance is a twelfth.
  return ranks / stretches + 2 / Math.sqrt(12 * stretches) < LEAST_RANK;
}

export function testVariable(examples: readonly Scored[], isArbitrary: boolean): Tested {
  const later = examples.filter(({ period }) => period === PERIODS - 1);
  const safe = THRESHOLDS.find((threshold) => isHarmless(trialOf(examples, threshold)));
  const shown = safe ?? THRESHOLDS[0];
  const overall = trialOf(examples, shown);
  const byFinalModel = examples.map((example) => ({ ...example, odds: example.finalOdds }));
  const ifSafe = outcomeOf(overall, trialOf(byFinalModel, shown));
  const outcome = isArbitrary ? 'no-gain' : safe === undefined ? 'loses-too-many' : ifSafe;
  const isUsed = outcome === 'helps' || outcome === 'harmless';
  return { threshold: isUsed ? shown : null, outcome, later: trialOf(later, shown), overall };
}

function outcomeOf(overall: Trial, recalled: Trial): Tested['outcome'] {
  const { bad, good, unreviewed, checks, taught } = overall;
  if (bad === 0) return 'no-flags';
  if (taught.caught - checks.caught > taught.lost - checks.lost) return 'helps';
  if (taught.unreviewed - checks.unreviewed > LOSS.share * (good + unreviewed)) return 'no-gain';
  return recalled.taught.caught - checks.caught > RECOGNISED * (bad - checks.caught)
    ? 'harmless'
    : 'no-gain';
}

function isHarmless({ good, unreviewed, checks, taught }: Trial): boolean {
  const added = (key: keyof Withheld): number => taught[key] - checks[key];
  const affordable = Math.max(LOSS.perCatch * added('caught'), LOSS.share * good);
  return (
    added('lost') <= affordable && added('unreviewed') <= MOST_UNREVIEWED * (unreviewed + good)
  );
}

function trialOf(examples: readonly Scored[], threshold: number): Trial {
  const count = (isCounted: (example: Scored) => boolean): Withheld => {
    const sums = { bad: 0, good: 0, none: 0 };
    for (const example of examples)
      if (isCounted(example)) sums[example.label ?? 'none'] += example.weight;
    return {
      caught: Math.round(sums.bad),
      lost: Math.round(sums.good),
      unreviewed: Math.round(sums.none),
    };
  };
  const { caught: bad, lost: good, unreviewed } = count(() => true);
  return {
    ...{ bad, good, unreviewed },
    checks: count(({ isCaught }) => isCaught),
    taught: count(({ isCaught, odds }) => isCaught || odds > threshold),
  };
}
