import { Command } from 'commander';
import { packageVersion } from '../lib/package.js';
import { webConsole } from './commands/console.js';
import { cost } from './commands/cost.js';
import { demo } from './commands/demo.js';
import { current, devices } from './commands/devices.js';
import { doctor } from './commands/doctor.js';
import { correct, edits, flag, set } from './commands/edits.js';
import { exportReadings, report } from './commands/export.js';
import { importReadings } from './commands/import.js';
import { incidents } from './commands/incidents.js';
import { init } from './commands/init.js';
import { local } from './commands/local.js';
import { model, teach } from './commands/model.js';
import { mute, observe } from './commands/overrides.js';
import { quarantine } from './commands/quarantine.js';
import { query } from './commands/query.js';
import { replay } from './commands/replay.js';
import { seed } from './commands/seed.js';
import { send } from './commands/send.js';
import { status } from './commands/status.js';
import { subscribe } from './commands/subscribe.js';
import { summarise } from './commands/summarise.js';
import { adopt, migrate, redrive, webhooks } from './commands/upkeep.js';

/**
 * A command imports anything heavy (CDK, the emulators, the AWS SDK) only when it runs, so that no
 * command pays for another's.
 */
const COMMANDS = {
  'Try it out:': [demo, replay, teach, summarise, cost],
  'Set up a stack:': [init, seed, local, importReadings, send],
  'Watch a stack:': [status, incidents, devices, current, webConsole, subscribe],
  'Review its data:': [quarantine, flag, correct, model, edits],
  'Read its data:': [exportReadings, report, query],
  'Operate it:': [set, mute, webhooks, observe, adopt, redrive, doctor, migrate],
};

export function createProgram(): Command {
  const program = new Command('weir')
    .description('A serverless data-quality gate for IoT streams')
    .version(packageVersion())
    .option('--config <path>', 'the configuration file (default: weir.config.json)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const declare of commands) declare(program);
  }
  return program.commandsGroup('Help:').helpCommand(true);
}
