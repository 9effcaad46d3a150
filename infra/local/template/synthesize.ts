import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { parseConfig, type FleetInput } from '../../../lib/config/config.js';
import { messageOf, WeirError } from '../../../lib/errors.js';
import { stackName } from '../../../lib/names.js';
import { packagePath } from '../../../lib/package.js';
import type { Assembly } from './deployment.js';

export interface SynthesisJob {
  readonly config: FleetInput;
  readonly directory: string;
}

const MISSING_PEER = /Cannot find (package|module) '(aws-cdk-lib|constructs)\b/;

/** Synthesizes in a thread of its own, so that CDK's memory is given back afterwards. */
export async function synthesizeApart(job: SynthesisJob): Promise<Assembly> {
  const { name } = parseConfig(job.config).weir;
  const script = packagePath('dist/bundles/synthesize.cjs');
  try {
    await once(new Worker(script, { workerData: job, execArgv: [] }), 'exit');
  } catch (error) {
    throw new WeirError(
      MISSING_PEER.test(messageOf(error))
        ? 'The local stack runs the CDK template, so it needs CDK: npm install aws-cdk-lib constructs'
        : `The stack cannot be synthesized: ${messageOf(error)}`,
    );
  }
  return { directory: job.directory, stackName: stackName(name) };
}
