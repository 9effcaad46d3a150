import { Command } from 'commander';
import { examples, integer } from '../../cli/options.js';
import { count, print, printJson, progress, table } from '../../cli/terminal.js';
import { loseRows } from './faults.js';
import { soak } from './soak.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const FAULTS = `
Two device types stream through the local stack while everything misbehaves:
  Devices send bad values and broken JSON, and resend readings in other messages.
  An operator flags, corrects and undoes, and two release the same entries at once.
  Three pollers share each inbox. Queues shuffle, regroup, repeat and dead-letter messages.
  The schedule fires twice, and functions are killed just before or after any call.
  Calls are throttled, refused or stalled, fail in part, or write and then report failure.
The faults are interceptors of the local stack's AWS calls, so the functions have no test switch.
Threads interleave differently on each run, whatever the seed.`;

const FIGURES = `
Figures, summed over the device types. Those with a * must be 0, or it exits with 1.
  sent                      distinct readings, not counting resends
  calls, faults             calls by functions, rules and mappings, less empty polls; those with a fault
  lost*, duplicated*        readings that are neither stored nor in the quarantine; extra copies of the others
  unexpected*, altered*     readings that were never sent; those whose device, time or raw values differ
  withheld                  values that are in the quarantine at the end
  edits.made, released      flags, corrections, releases and undos; the quarantine entries that were released
  edits.changed             readings whose clean values the edits leave changed
  edits                     the same four comparisons*, of the listed edits with those that were made. Altered
                            are readings whose clean values, qualities or quarantine entries are not the model's
  lake                      the same four comparisons*, of the rows in its Parquet files with the model's
  redriven, deadLetters*    dead letters that were sent back; those that remain
  statistics.counted        what weir status shows
  statistics.uncounted*     how far any count is short of what is stored
  statistics.countedTwice*  how far any count exceeds what is stored
  statistics.misEdited*     how far the edits have moved the counts from where the model has them
  statistics.recountErrors* how far a recount is from the model's counts
  statistics.deviceErrors*  how far the devices' own counts are from the model's
  notifications             the same four comparisons*, for facts over SQS and MQTT. Altered are ids
                            that came with two different bodies
  incidents                 those opened twice*, lost*, unexpected* or untold*
  alarms                    those lost*, unexpected*, or misdelivered* to a webhook
  deniedCalls*              calls that the template's policies would refuse`;

const flags = new Command('npm run soak --')
  .description('Run the local stack under faults, and compare what was sent with what it holds')
  .option('--readings <n>', 'how many distinct readings to send', integer(50), 3000)
  .option('--seed <n>', 'seeds the readings and the faults', integer(0), 1)
  .option('--sabotage', 'lose some staged rows, to see the soak fail')
  .option('--json', 'print only JSON')
  .addHelpText('after', FAULTS)
  .addHelpText('after', FIGURES)
  .addHelpText('after', examples('npm run soak -- --readings 100000 --seed 2 --json'))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const report = await soak({
  readings: flags.readings,
  seed: flags.seed,
  sabotage: flags.sabotage ? loseRows : undefined,
  onProgress: (sent) => progress(`Sent ${count(sent)} of ${count(flags.readings)} readings`),
});

if (flags.json) {
  printJson(report);
} else {
  const { problems, deniedCalls, faultRate, ...figures } = report;
  const rows = Object.entries({ ...figures, deniedCalls: deniedCalls.length }).flatMap(
    ([name, value]) =>
      typeof value === 'number'
        ? [[name, value]]
        : Object.entries(value).map(([part, figure]) => [`${name}.${part}`, figure]),
  );
  print(table(['', ''], rows).trim());
  print(`\nFaults on ${(100 * faultRate).toFixed(1)}% of calls.`);
  print(problems.length === 0 ? 'Passed.' : ['Failed:', ...problems].join('\n  '));
}
process.exitCode = report.problems.length === 0 ? 0 : 1;
