import { note, table } from '../../../cli/terminal.js';
import { LEARNED } from '../../../lib/engine/checks/index.js';
import type { Trial } from '../../support/cases/measure.js';
import type { Benchmark } from './report.js';

/** A table of the headline figures with every check, and then without each one. */
export function ablation(benchmarks: Benchmark[], trial: Trial) {
  const run = (name: string) => {
    note(`Checks: ${name}`);
    return { name, figures: benchmarks.flatMap((own) => Object.entries(own(trial).headline)) };
  };
  const runs = [run('all')];
  for (const [name, check] of Object.entries(LEARNED)) {
    const { appliesTo } = check;
    check.appliesTo = () => false;
    runs.push(run(`without ${name}`));
    check.appliesTo = appliesTo;
  }
  return table(
    ['checks', ...runs[0].figures.map(([heading]) => heading)],
    runs.map(({ name, figures }) => [name, ...figures.map(([, figure]) => figure)]),
  );
}
