import { SUMMARY_LIMITS } from '../../lib/limits.js';
import { RANKINGS } from '../../lib/config/subscription.js';
import type { Given } from '../command.js';
import { integer, repeatable } from '../options.js';

const TERMS = {
  '--k <n>': {
    help: 'facts in a summary, at the most (default: 5)',
    parse: integer(1, SUMMARY_LIMITS.k),
  },
  '--window <n>': {
    help: 'events that close a window',
    parse: integer(1, SUMMARY_LIMITS.windowSize),
  },
  '--ranking <name>': `${RANKINGS.join(', ')} (default: ${RANKINGS[0]})`,
  '--pin <property>': { help: 'a property that comes first; may be repeated', parse: repeatable },
  '--only-changes': 'stay silent when a summary says nothing new',
};

export type TermFlags = Given<typeof TERMS>;

/** The flags that say what a summary is made of, alike for a file and for a stack. */
export function termFlags(defaultWindow: number): typeof TERMS {
  const { help, parse } = TERMS['--window <n>'];
  return { ...TERMS, '--window <n>': { help: `${help} (default: ${defaultWindow})`, parse } };
}

/** The flags that were given, under a subscription's names for them. */
export function termsOf({ k, window, ranking, pin, onlyChanges }: TermFlags): object {
  const terms = { k, windowSize: window, ranking, pinned: pin, onlyChanges };
  return Object.fromEntries(Object.entries(terms).filter(([, value]) => value !== undefined));
}

/** Large enough that a file's description of one entity is usually one window. */
export const FILE_WINDOW = 1000;
