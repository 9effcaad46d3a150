import { table } from '../../../cli/terminal.js';
import { checkBounds, misses } from '../../support/cases/bounds.js';
import { generateCase } from '../../support/cases/index.js';
import type { Benchmark } from './report.js';

/** The tests' own cases, each under the seeds from 1 to `seeds`. Lists the bounds that were missed. */
export function seeded(names: string[], seeds: number): Benchmark {
  return () => {
    const missed = names.flatMap((name) =>
      Array.from({ length: seeds }, (_, i) => {
        const generated = generateCase(name, i + 1);
        return [name, `${i + 1}`, misses(checkBounds(generated, generated.bounds)).join('; ')];
      }).filter(([, , text]) => text !== ''),
    );
    const runs = names.length * seeds;
    const passed = `${runs - missed.length} of ${runs}`;
    const text = table(
      ['seeded cases', 'seed', 'missed'],
      [...missed, [`${passed} passed`, '', '']],
    );
    return { text, headline: { 'seeded cases passed': passed } };
  };
}
