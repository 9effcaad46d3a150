/** The CDK app: `cdk deploy` for weir.config.json, or `cdk deploy -c config=PATH`. */
import { App } from 'aws-cdk-lib';
import { readConfigFile } from '../lib/ingest/config-file.js';
import { WeirError } from '../lib/errors.js';
import { WeirStack } from './stack.js';

try {
  const app = new App({ autoSynth: false });
  const { input } = readConfigFile(app.node.tryGetContext('config') as string | undefined);
  new WeirStack(app, input);
  app.synth();
} catch (error) {
  if (!(error instanceof WeirError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
