import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program and gives its standard output. If it fails, the error has all that it printed. */
export async function run(
  [program, ...args]: string[],
  { cwd, env }: { cwd?: string; env?: Record<string, string> } = {},
) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 64 * 1024 * 1024 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}
