import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Architecture, Code, LayerVersion, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import {
  LAYER_CONFIG_FILE,
  LAYER_PACKAGE,
  LAYER_PLUGINS_FILE,
  layerPlugin,
} from '../lib/aws/environment.js';
import type { Config } from '../lib/config/config.js';
import { WeirError } from '../lib/errors.js';
import { configFormat } from '../lib/formats/index.js';
import { shortHash } from '../lib/hash.js';
import { packagePath, packageVersion } from '../lib/package.js';
import { PLUGIN_MODULES, pluginsOf } from '../lib/ingest/payloads/formats/needed.js';

export const RUNTIME = Runtime.NODEJS_24_X;
export const ARCHITECTURE = Architecture.ARM_64;

export type Handler =
  | 'sort'
  | 'gate'
  | 'store'
  | 'exchange'
  | 'seal'
  | 'summarise'
  | 'subscribe'
  | 'deliver'
  | 'webhooks'
  | 'evacuate';

/** Lays the prebuilt bundles and the configuration out as Lambda wants them. Nothing is compiled. */
export class Bundles extends Construct {
  /** The layer, or nothing if `deployment.layer` is off. */
  readonly layers: LayerVersion[] = [];
  private readonly folder: string;
  private readonly config: Config;

  constructor(scope: Construct, id: string, config: Config) {
    super(scope, id);
    this.config = config;
    // CDK remembers an asset by its path, so another configuration needs another path.
    const unique = shortHash(this.node.path + JSON.stringify(this.config));
    this.folder = join(Stage.of(this)?.outdir ?? 'cdk.out', `weir.${unique}`);
    rmSync(this.folder, { recursive: true, force: true });

    if (config.deployment.layer) {
      const layer = join(this.folder, 'layer');
      this.installLogic(join(layer, 'nodejs'));
      this.layers.push(
        new LayerVersion(this, 'Layer', {
          description: `The logic and configuration of the Weir ${config.name}`,
          code: Code.fromAsset(layer),
          compatibleRuntimes: [RUNTIME],
          compatibleArchitectures: [ARCHITECTURE],
        }),
      );
    }
  }

  code(handler: Handler): Code {
    const bundle = prebuilt('functions', handler);
    if (this.config.deployment.layer) return Code.fromAsset(bundle);

    const whole = join(this.folder, handler);
    if (!existsSync(whole)) {
      cpSync(bundle, whole, { recursive: true });
      this.installLogic(whole);
    }
    return Code.fromAsset(whole);
  }

  private installLogic(parent: string): void {
    const folder = join(parent, 'node_modules', LAYER_PACKAGE);
    const manifest = { name: LAYER_PACKAGE, version: packageVersion(), type: 'module' };
    cpSync(prebuilt('layer'), folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
    writeFileSync(join(folder, LAYER_CONFIG_FILE), JSON.stringify(configFormat.write(this.config)));
    this.choosePlugins(folder);
  }

  /** Leaves the payload plugins that some device type needs, and removes the others. */
  private choosePlugins(folder: string): void {
    const needed: string[] = [...new Set(this.config.deviceTypes.flatMap(pluginsOf))];
    for (const name of Object.keys(PLUGIN_MODULES)) {
      if (!needed.includes(name)) rmSync(join(folder, `${layerPlugin(name)}.mjs`));
    }
    const exports = needed.map((name) => `export { ${name} } from './${layerPlugin(name)}.mjs';\n`);
    writeFileSync(join(folder, LAYER_PLUGINS_FILE), exports.join(''));
  }
}

function prebuilt(...parts: string[]): string {
  const path = packagePath('dist', 'bundles', ...parts);
  if (!existsSync(path)) throw new WeirError(`${path} is missing. Run \`npm run build\`.`);
  return path;
}
