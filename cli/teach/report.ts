import { minuteOf } from '../../lib/engine/health/wording.js';
import type { Tested, Trial } from '../../lib/engine/taught/self-test.js';
import { LEAST, type Teaching } from '../../lib/engine/taught/teach.js';
import { count, counted, printable, tableOf } from '../terminal.js';

export function formatTeaching(teaching: Teaching, out: string): string {
  const { model, faults, good, laterFrom, variables } = teaching;
  const given = `${count(faults)} bad ${faults === 1 ? 'stretch' : 'stretches'} and ${counted(good, 'good value')}`;
  if (laterFrom === null) {
    return `There are too few flags to teach from: ${given}. It takes ${LEAST.faults} and ${LEAST.good}, and about 20 stretches to gain much. Nothing was written.`;
  }
  const tested = tableOf(variables, {
    variable: ({ name }) => name,
    bad: ({ later }) => later.bad,
    'checks catch': ({ later }) => later.checks.caught,
    'with model': ({ later }) => later.taught.caught,
    good: ({ later }) => later.good,
    'checks lose': ({ later }) => later.checks.lost,
    ' with model': ({ later }) => later.taught.lost,
  });
  const use = `Wrote ${out}. Use it with \`weir replay FILE --model ${out}\`, or \`weir model install ${out}\`.`;
  return [
    `Taught from ${given}.`,
    `From ${minuteOf(laterFrom)} UTC on, with a model of the earlier flags alone:\n\n${tested}`,
    `Testing each third of the flags by a model of the others:\n${variables.map((own) => printable(`  ${own.name}: ${verdictOf(own)}.`)).join('\n')}`,
    model
      ? printable(use)
      : 'Teaching does not help here, so nothing was written. The checks alone do as well.',
  ].join('\n\n');
}

function verdictOf({ outcome, overall }: Tested): string {
  const effect = effectOf(overall);
  return {
    helps: `used. It ${effect}`,
    harmless: `used, though no kind of fault came again to prove it. It ${effect}`,
    'no-flags': 'not used, since none of its values is flagged as bad',
    'no-gain': 'not used, since it adds nothing to the checks',
    'loses-too-many': `not used, since it ${effect}`,
  }[outcome];
}

function effectOf({ checks, taught }: Trial): string {
  const unreviewed = taught.unreviewed - checks.unreviewed;
  const others =
    unreviewed > 0 ? `, and withholds ${count(unreviewed)} that nobody has reviewed` : '';
  return `catches ${count(taught.caught - checks.caught)} more and loses ${count(taught.lost - checks.lost)} more${others}`;
}
