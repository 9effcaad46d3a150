/** `weir doctor`. It is not in the client's index, so that no other command loads its SDK clients. */
import { MINUTE, SECOND } from '../../time.js';
import { connect, type ConnectOptions } from '../connect.js';
import { checkAlarms, readAlarms } from './alarms.js';
import { Calls } from './calls.js';
import { describeDeployed } from './deployed.js';
import { about, remarkOn, type Diagnosis } from './diagnosis.js';
import { checkMappings, checkRules, checkSchedules } from './drift.js';
import { checkMetrics } from './metrics.js';
import { checkProbes, usualWaitSeconds } from './probes.js';
import { checkDeadLetters, checkExchanges, remarkOnDeployment } from './progress.js';

/** Beyond the wait for probes. A hundred partitions need about a thousand calls. */
const TIME_FOR_CALLS = 3 * MINUTE;

interface DoctorOptions {
  /** How long probes may take. Default: 90, or more with a long batch window. */
  readonly waitSeconds?: number;
  /** Told that the checks have begun, and for how many seconds probes will be awaited. */
  readonly onStart?: (waitSeconds: number) => void;
}

export interface CheckedDiagnosis extends Diagnosis {
  /** What made it, such as `rules`. */
  readonly check: string;
}

/** Runs every check on a stack. One that cannot be made is reported so, and stops no other. */
export async function diagnose(
  target: ConnectOptions,
  options: DoctorOptions = {},
): Promise<CheckedDiagnosis[]> {
  const stack = await connect(target);
  const { waitSeconds = usualWaitSeconds(stack.config.weir) } = options;
  const calls = new Calls(stack.aws, Date.now() + waitSeconds * SECOND + TIME_FOR_CALLS);
  const { stackName } = target;
  const deployed = await describeDeployed(calls.services.cloudformation, stackName);
  const examination = { stack, deployed, calls };
  options.onStart?.(waitSeconds);

  const alarms = readAlarms(examination);
  const checks: Record<string, Promise<Diagnosis[]>> = {
    stack: Promise.resolve(about(stackName, [remarkOnDeployment(deployed.status)])),
    probes: checkProbes(examination, waitSeconds),
    rules: checkRules(examination),
    mappings: checkMappings(examination),
    schedules: checkSchedules(examination),
    exchange: checkExchanges(examination),
    'dead-letters': checkDeadLetters(examination),
    alarms: alarms.then((all) => checkAlarms(examination, all)),
    metrics: alarms.then((all) => checkMetrics(examination, all)),
  };
  const results = Object.entries(checks).map(async ([check, running]) => {
    const found = await running.catch((error) => about(stackName, [remarkOn(error)]));
    return found.map((diagnosis) => ({ check, ...diagnosis }));
  });
  return (await Promise.all(results)).flat();
}
