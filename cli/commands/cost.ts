import { existsSync } from 'node:fs';
import { range } from '../../lib/collections.js';
import type { DeviceTypeInput, FleetInput } from '../../lib/config/schema.js';
import { cleanUpOnSignals } from '../../lib/exit.js';
import { LIMITS } from '../../lib/limits.js';
import { command, type Given } from '../command.js';
import type { TypeTrial } from '../cost/estimate.js';
import { chosenTypes, TYPE_FILTER } from '../device-type.js';
import { decimal, integer } from '../options.js';
import { note, printResult, progress } from '../terminal.js';

const UNCONFIGURED = { partitions: 4, variables: 8 };

const TAKES = {
  ...TYPE_FILTER,
  '--devices <n>': {
    help: 'how many devices, shared evenly among the types; 0 gives the idle cost',
    parse: integer(0, 1e9),
    default: 10_000,
  },
  '--interval <seconds>': {
    help: "time between a device's readings",
    parse: decimal(0.001, 1e7),
    default: 10,
  },
  '--readings-per-message <n>': {
    help: 'readings that a device sends at once',
    parse: integer(1, LIMITS.readingsPerMessage),
    default: 1,
  },
  '--variables <n>': {
    help: `numbers in a reading (default: as configured, or ${UNCONFIGURED.variables})`,
    parse: integer(1, LIMITS.variables),
  },
  '--partitions <n>': {
    help: `how many partitions (default: as configured, or ${UNCONFIGURED.partitions})`,
    parse: integer(1, LIMITS.partitions),
  },
  '--batch-window <seconds>': {
    help: 'try another deployment.batchWindowSeconds',
    parse: integer(0, 60),
  },
  '--basic-ingest': 'devices publish straight to the rules, at no charge for the broker',
  '--by-call': 'show which function and call consumes what',
  '--json': 'print only JSON',
};

export const cost = command('cost', {
  summary: 'Estimate the monthly AWS bill, by metering a local run of your traffic',
  takes: TAKES,
  examples: [
    'weir cost --devices 5000 --interval 60',
    'weir cost --devices 200 --interval 1 --readings-per-message 50 --variables 12',
  ],
  async run(flags) {
    const { devices, interval: intervalSeconds, readingsPerMessage, basicIngest = false } = flags;
    const traffic = { devices, intervalSeconds, readingsPerMessage, basicIngest };
    const inputs = await configsFor(flags);
    const { runTrial } = await import('../cost/trial.js');
    const { describeBill, toBill } = await import('../cost/bill.js');

    cleanUpOnSignals();
    const parts: TypeTrial[] = [];
    for (const [index, input] of inputs.entries()) {
      // The devices are dealt out evenly, and the first types get what is left over.
      const share = { ...traffic, devices: Math.ceil((devices - index) / inputs.length) || 0 };
      progress(`Metering local run ${index + 1} of ${inputs.length}`);
      parts.push({ trial: await runTrial(input, share), traffic: share });
    }
    const bill = toBill(parts, traffic);
    printResult(flags, bill, describeBill(bill, flags.byCall ?? false));
  },
});

/**
 * For each device type that is covered, a stack of that type alone. It comes from the configuration
 * file if there is one, with whatever the flags replace.
 */
async function configsFor(flags: Given<typeof TAKES>): Promise<FleetInput[]> {
  const { DEFAULT_CONFIG_PATH, loadConfig, readConfigFile } =
    await import('../../lib/ingest/config-file.js');
  const { withOnlyType } = await import('../../lib/config/device-types.js');
  const path = flags.config ?? (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined);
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

function sized({ partitions, variables }: Partial<typeof UNCONFIGURED>): Partial<DeviceTypeInput> {
  return {
    ...(partitions && { partitions: range(partitions).map((i) => `partition${i + 1}`) }),
    ...(variables && {
      variables: Object.fromEntries(range(variables).map((i) => [`variable${i + 1}`, {}])),
    }),
  };
}
