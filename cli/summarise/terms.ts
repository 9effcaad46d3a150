import { Option, type Command } from 'commander';
import { SUMMARY_LIMITS } from '../../lib/limits.js';
import { RANKINGS } from '../../lib/config/subscription.js';
import { integer, repeatable } from '../options.js';

export interface TermFlags {
  k?: number;
  window?: number;
  ranking?: string;
  pin?: string[];
  onlyChanges?: boolean;
}

/** The flags that say what a summary is made of, alike for a file and for a stack. */
export function addTermOptions(command: Command, defaultWindow: number): Command {
  const { k, windowSize } = SUMMARY_LIMITS;
  return command
    .option('--k <n>', 'facts in a summary, at the most (default: 5)', integer(1, k))
    .option(
      '--window <n>',
      `events that close a window (default: ${defaultWindow})`,
      integer(1, windowSize),
    )
    .addOption(new Option('--ranking <name>', `${RANKINGS.join(', ')} (default: ${RANKINGS[0]})`))
    .option('--pin <property>', 'a property that comes first; may be repeated', repeatable)
    .option('--only-changes', 'stay silent when a summary says nothing new');
}

/** The flags that were given, under a subscription's names for them. */
export function termsOf({ k, window, ranking, pin, onlyChanges }: TermFlags): object {
  const terms = { k, windowSize: window, ranking, pinned: pin, onlyChanges };
  return Object.fromEntries(Object.entries(terms).filter(([, value]) => value !== undefined));
}
