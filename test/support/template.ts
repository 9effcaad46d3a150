import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Deployment } from '../../infra/local/template/deployment.js';
import type { WeirStack } from '../../infra/stack.js';
import type { ConfigInput } from '../../lib/config/config.js';
import { synthesize } from './cdk.js';
import { scratchFolder } from './cli.js';

export const PLANT: ConfigInput = {
  name: 'plant',
  partitions: ['north', 'south', 'east', 'west'],
  variables: { temperature: { unit: '°C' }, humidity: {} },
};

/** Gives a function that synthesizes PLANT with `changes`, and resolves it as CloudFormation would. */
export function deployer() {
  const folder = scratchFolder();
  return (changes: Partial<ConfigInput> = {}, extend?: (stack: WeirStack) => void) => {
    const directory = mkdtempSync(join(folder, 'assembly-'));
    const { stackName, template } = synthesize({ ...PLANT, ...changes }, directory, extend);
    const deployment = new Deployment({ directory, stackName }, 'http://queues.test');
    const all = (type: string) => deployment.ofType(`AWS::${type}`).map((r) => r.properties);
    return Object.assign(deployment, { folder: directory, template, all });
  };
}
