import type { CheckedDiagnosis } from '../../lib/client/doctor/index.js';
import { groupBy } from '../../lib/collections.js';
import { WeirError } from '../../lib/errors.js';
import { command } from '../command.js';
import { requireStack, STACK } from '../connect.js';
import { integer } from '../options.js';
import { count, note, printable, printResult } from '../terminal.js';

const LABELS = { ok: 'ok', warning: 'warning', problem: 'PROBLEM', unchecked: 'not checked' };
const LABEL_WIDTH = 13;
const NAMED_SUBJECTS = 3;

export const doctor = command('doctor', {
  summary: 'Send probes through a stack, and check its rules, mappings, schedules and alarms',
  takes: {
    '--wait <seconds>': {
      help: 'how long probes may take (default: 90, or more with a long batch window)',
      parse: integer(1, 3600),
    },
    '--strict': 'also fail for a warning, or for what could not be checked',
    '--json': 'print JSON',
    ...STACK,
  },
  notes: `
A probe is a message that each function passes on and none stores or counts. If
a rule or a mapping is broken, a probe can set off the same alarm as a reading.

The exit status is 1 if there is a problem. A check that your credentials or an
emulator do not allow is reported as not checked, and fails only with --strict.
A probe tries each function's tables, but not the lake's bucket.`,
  examples: ['weir doctor', 'weir doctor --stack weir-plant --json'],
  async run(flags) {
    const target = await requireStack(flags);
    const { stackName: stack } = target;
    const { diagnose } = await import('../../lib/client/doctor/index.js');
    const results = await diagnose(target, {
      waitSeconds: flags.wait,
      onStart: (seconds) => note(`Checking ${stack}. Probes may take ${seconds} s.`),
    });
    const counts = { ok: 0, warning: 0, problem: 0, unchecked: 0 };
    for (const { status } of results) counts[status]++;
    const { ok, warning, problem, unchecked } = counts;
    const totals = `Problems: ${count(problem)}. Warnings: ${count(warning)}. Not checked: ${count(unchecked)}. In order: ${count(ok)}.`;
    printResult(flags, { stack, counts, results }, [...linesOf(results), '', totals].join('\n'));

    if (problem > 0) throw new WeirError(`${stack} has problems.`);
    if (flags.strict && ok < results.length)
      throw new WeirError(`${stack} has warnings, or was not checked in full.`);
  },
});

/** Each check under its name. Subjects of which the same is said share an entry. */
function linesOf(results: readonly CheckedDiagnosis[]): string[] {
  return [...groupBy(results, ({ check }) => check)].flatMap(([check, found]) => {
    const alike = groupBy(found, ({ status, detail, advice }) => [status, detail, advice].join());
    return [check, ...[...alike.values()].flatMap(formatEntry)];
  });
}

function formatEntry(alike: readonly CheckedDiagnosis[]): string[] {
  const [{ status, detail, advice }] = alike;
  const subjects = alike.map(({ subject }) => subject);
  const lines =
    advice === null
      ? [`${subjects.length > 1 ? `each of ${count(subjects.length)}` : subjects[0]}: ${detail}`]
      : [listSubjects(subjects), detail, advice];
  return lines.map(
    (line, i) => `  ${(i === 0 ? LABELS[status] : '').padEnd(LABEL_WIDTH)}${printable(line)}`,
  );
}

function listSubjects(subjects: readonly string[]): string {
  const more = subjects.length - NAMED_SUBJECTS;
  const named = subjects.slice(0, NAMED_SUBJECTS).join(', ');
  return more > 0 ? `${named} and ${count(more)} more, which --json lists` : named;
}
