import { CommanderError } from 'commander';
import { messageOf, UsageError, WeirError } from '../lib/errors.js';
import { createProgram } from './program.js';
import { endProgress } from './terminal.js';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is not a failure.
  if (error.code === 'EPIPE') process.exit(0);
  // A pipeline passes its own error on to where it writes, and the command reports that one.
  if (!error.syscall) return;
  process.exit(report(new WeirError(`Standard output cannot be written: ${error.message}`)));
});

// The job goes on even if nobody reads its notes.
process.stderr.on('error', () => undefined);

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

function report(error: unknown): number {
  endProgress();
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  console.error(process.env.WEIR_DEBUG ? error : `weir: ${messageOf(error)}`);
  return error instanceof UsageError ? 2 : 1;
}
