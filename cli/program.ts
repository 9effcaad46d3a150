import { existsSync, readdirSync } from 'node:fs';
import { Command } from 'commander';
import { packageVersion } from '../lib/package.js';

/**
 * Each file under commands/ declares one subcommand, and imports anything heavy (CDK, the
 * emulators, the AWS SDK) inside its action, so that no command pays for another's.
 */
const folder = new URL('./commands/', import.meta.url);
const COMMANDS = await Promise.all(
  (existsSync(folder) ? readdirSync(folder) : []).map(async (file) => {
    const module = (await import(new URL(file, folder).href)) as object;
    return Object.values(module)[0] as (program: Command) => void;
  }),
);

export function createProgram(): Command {
  const program = new Command('weir')
    .description('A serverless data-quality gate for IoT streams')
    .version(packageVersion())
    .option('--config <path>', 'the configuration file (default: weir.config.json)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  for (const declare of COMMANDS) declare(program);
  return program;
}
