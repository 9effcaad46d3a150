import { Command } from 'commander';
import { examples, integer } from '../../cli/options.js';
import { count, print, printJson, progress, table } from '../../cli/terminal.js';
import { defeatLedger } from './faults.js';
import { soak } from './soak.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const flags = new Command('npm run soak --')
  .description('Run the local stack under faults, and compare what was sent with what it holds')
  .option('--readings <n>', 'how many distinct readings to send', integer(50), 3000)
  .option('--seed <n>', 'seeds the readings and the faults', integer(0), 1)
  .option('--defeat-ledger', 'break deduplication, to see the soak fail')
  .option('--json', 'print only JSON')
  .addHelpText('after', examples('npm run soak -- --readings 100000 --seed 2 --json'))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const shown = progress();
const report = await soak({
  readings: flags.readings,
  seed: flags.seed,
  sabotage: flags.defeatLedger ? defeatLedger : undefined,
  onProgress: (sent) => shown.update(`Sent ${count(sent)} of ${count(flags.readings)} readings`),
});
shown.done();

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
