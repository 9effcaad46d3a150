import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { range } from '../../lib/collections.js';
import type { FleetInput } from '../../lib/config/config.js';
import { LIMITS } from '../../lib/limits.js';
import { configPath, decimal, examples, integer } from '../options.js';
import { count, note, print, printJson, progress } from '../terminal.js';

interface Flags {
  devices: number;
  interval: number;
  readingsPerMessage: number;
  variables?: number;
  partitions?: number;
  batchWindow?: number;
  basicIngest?: boolean;
  byCall?: boolean;
  json?: boolean;
}

const UNCONFIGURED = { partitions: 4, variables: 8 };

export function declareCost(program: Command): void {
  const configured = (fallback: number): string => `(default: as configured, or ${fallback})`;
  program
    .command('cost')
    .description('Estimate the monthly AWS bill, by metering a local run of your traffic')
    .option('--devices <n>', 'how many devices; 0 gives the idle cost', integer(0, 1e9), 10_000)
    .option('--interval <seconds>', "time between a device's readings", decimal(0.001, 1e7), 10)
    .option(
      '--readings-per-message <n>',
      'readings that a device sends at once',
      integer(1, LIMITS.readingsPerMessage),
      1,
    )
    .option(
      '--variables <n>',
      `numbers in a reading ${configured(UNCONFIGURED.variables)}`,
      integer(1, LIMITS.variables),
    )
    .option(
      '--partitions <n>',
      `how many partitions ${configured(UNCONFIGURED.partitions)}`,
      integer(1, LIMITS.partitions),
    )
    .option('--batch-window <seconds>', 'try another deployment.batchWindowSeconds', integer(0, 60))
    .option('--basic-ingest', 'devices publish straight to the rules, at no charge for the broker')
    .option('--by-call', 'show which function and call consumes what')
    .option('--json', 'print only JSON')
    .addHelpText(
      'after',
      examples(
        'weir cost --devices 5000 --interval 60',
        'weir cost --devices 200 --interval 1 --readings-per-message 50 --variables 12',
      ),
    )
    .action(runCost);
}

async function runCost(flags: Flags, command: Command): Promise<void> {
  const { devices, interval: intervalSeconds, readingsPerMessage, basicIngest = false } = flags;
  const traffic = { devices, intervalSeconds, readingsPerMessage, basicIngest };
  const config = await configFor(flags, configPath(command));
  const [{ runTrial }, { estimate }, { describeBill, toBill }] = await Promise.all([
    import('../cost/trial.js'),
    import('../cost/estimate.js'),
    import('../cost/bill.js'),
  ]);

  const shown = progress();
  const trial = await runTrial(config, traffic, (readings) =>
    shown.update(`Metering a local run: ${count(readings)} readings`),
  ).finally(() => shown.done());
  const bill = toBill(estimate(trial, traffic), traffic, trial.config);
  if (flags.json) printJson(bill);
  else print(describeBill(bill, flags.byCall ?? false));
}

/** The configuration file, if there is one, with whatever the flags replace. */
async function configFor(flags: Flags, named: string | undefined): Promise<FleetInput> {
  const { DEFAULT_CONFIG_PATH, readConfigFile } = await import('../../lib/config-file.js');
  const path = named ?? (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined);
  const file = path === undefined ? undefined : readConfigFile(path).input;
  if (file) note(`Using ${path}.`);

  const names = (prefix: string, n: number): string[] => range(n).map((i) => `${prefix}${i + 1}`);
  const partitions = (n: number): string[] => names('partition', n);
  const variables = (n: number): FleetInput['variables'] =>
    Object.fromEntries(names('variable', n).map((name) => [name, {}]));
  return {
    name: 'estimate',
    partitions: partitions(UNCONFIGURED.partitions),
    variables: variables(UNCONFIGURED.variables),
    ...file,
    ...(flags.partitions && { partitions: partitions(flags.partitions) }),
    ...(flags.variables && { variables: variables(flags.variables) }),
    ...(flags.batchWindow !== undefined && {
      deployment: { ...file?.deployment, batchWindowSeconds: flags.batchWindow },
    }),
  };
}
