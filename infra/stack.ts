import { App, Stack } from 'aws-cdk-lib';
import type { CloudFormationStackArtifact } from 'aws-cdk-lib/cx-api';
import type { Construct } from 'constructs';
import { parseConfig } from '../lib/config/config.js';
import { stackName } from '../lib/names.js';
import { withoutReferences } from './own-storage.js';
import { Weir, type FleetProps } from './weir.js';

/** A stack that holds one Weir, under the name that the operator commands expect. */
export class WeirStack extends Stack {
  readonly weir: Weir;

  constructor(scope: Construct, props: FleetProps) {
    const { name } = parseConfig(withoutReferences(props).input).weir;
    super(scope, stackName(name), {
      description: `Weir ${name}: a data-quality gate for IoT streams`,
      // A template may have 1 MB, and the lake's columns take a line for each field.
      suppressTemplateIndentation: true,
    });
    this.weir = new Weir(this, 'Weir', props);
  }
}

/**
 * Writes the cloud assembly that `cdk synth` would into `outdir`.
 *
 * @param extend Adds to the stack first, such as a queue attached to the accepted readings.
 */
export function synthesize(
  props: FleetProps,
  outdir: string,
  extend?: (stack: WeirStack) => void,
): CloudFormationStackArtifact {
  const app = new App({
    outdir,
    analyticsReporting: false,
    stackTraces: false,
    treeMetadata: false,
    // It takes seconds to load, and `cdk synth` runs it before anything is deployed.
    builtinCloudFormationValidation: false,
  });
  const stack = new WeirStack(app, props);
  extend?.(stack);
  return app.synth().getStackArtifact(stack.artifactId);
}
