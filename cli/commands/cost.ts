import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { range } from '../../lib/collections.js';
import type { DeviceTypeInput, FleetInput } from '../../lib/config/schema.js';
import { cleanUpOnSignals } from '../../lib/exit.js';
import { LIMITS } from '../../lib/limits.js';
import type { TypeTrial } from '../cost/estimate.js';
import { addTypeFilter, chosenTypes } from '../device-type.js';
import { configPath, decimal, examples, integer } from '../options.js';
import { note, print, printJson, progress } from '../terminal.js';

interface Flags {
  type?: string;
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
  addTypeFilter(program.command('cost'))
    .description('Estimate the monthly AWS bill, by metering a local run of your traffic')
    .option(
      '--devices <n>',
      'how many devices, shared evenly among the types; 0 gives the idle cost',
      integer(0, 1e9),
      10_000,
    )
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
  const inputs = await configsFor(flags, configPath(command));
  const [{ runTrial }, { estimateAll }, { describeBill, toBill }] = await Promise.all([
    import('../cost/trial.js'),
    import('../cost/estimate.js'),
    import('../cost/bill.js'),
  ]);

  cleanUpOnSignals();
  const shown = progress();
  const parts: TypeTrial[] = [];
  try {
    for (const [index, input] of inputs.entries()) {
      // The devices are dealt out evenly, and the first types get what is left over.
      const own = { ...traffic, devices: Math.ceil((devices - index) / inputs.length) || 0 };
      shown.update(`Metering local run ${index + 1} of ${inputs.length}`);
      parts.push({ trial: await runTrial(input, own), traffic: own });
    }
  } finally {
    shown.done();
  }
  const bill = toBill(estimateAll(parts), traffic, ...parts.map(({ trial }) => trial.config));
  if (flags.json) printJson(bill);
  else print(describeBill(bill, flags.byCall ?? false));
}

/**
 * For each device type that is covered, a stack of that type alone. It comes from the configuration
 * file if there is one, with whatever the flags replace.
 */
async function configsFor(flags: Flags, named: string | undefined): Promise<FleetInput[]> {
  const { DEFAULT_CONFIG_PATH, loadConfig, readConfigFile } =
    await import('../../lib/ingest/config-file.js');
  const { withOnlyType } = await import('../../lib/config/device-types.js');
  const names = (prefix: string, n: number): string[] => range(n).map((i) => `${prefix}${i + 1}`);
  const sized = ({
    partitions,
    variables,
  }: Partial<typeof UNCONFIGURED>): Partial<DeviceTypeInput> => ({
    ...(partitions && { partitions: names('partition', partitions) }),
    ...(variables && {
      variables: Object.fromEntries(names('variable', variables).map((name) => [name, {}])),
    }),
  });

  const path = named ?? (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined);
  const { input, config } =
    path === undefined
      ? loadConfig({ name: 'estimate', ...sized(UNCONFIGURED) })
      : readConfigFile(path);
  if (path !== undefined) note(`Using ${path}.`);

  const { batchWindow: batchWindowSeconds = config.weir.deployment.batchWindowSeconds } = flags;
  const deployment = { ...input.deployment, batchWindowSeconds };
  return chosenTypes(config, flags).map((type) =>
    withOnlyType({ ...input, deployment }, type, sized(flags)),
  );
}
