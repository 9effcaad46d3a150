import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { FunctionDefinition } from '../../infra/local/lambda/definitions.js';

const LOADS = 9;

/** A function's code and the whole of its layer, unzipped. The host puts both in one folder. */
export function bundleBytes({ environment }: FunctionDefinition) {
  const folder = join(environment.LAMBDA_TASK_ROOT, '..');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => statSync(join(folder, file)))
    .reduce((bytes, entry) => bytes + (entry.isFile() ? entry.size : 0), 0);
}

/** The median time to import `modules` in a new process, which is a cold start's own share. */
export function loadMilliseconds(modules: string[], env: Record<string, string> = {}) {
  const script = `
    const start = performance.now();
    for (const module of ${JSON.stringify(modules)}) await import(module);
    console.log(performance.now() - start);`;
  const times = Array.from({ length: LOADS }, () =>
    Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { env })),
  );
  return times.sort((a, b) => a - b)[LOADS >> 1];
}
