import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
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
import type { WeirConfig } from '../lib/config/config.js';
import { WeirError } from '../lib/errors.js';
import { configFormat } from '../lib/formats/index.js';
import { shortHash } from '../lib/hash.js';
import { packagePath, packageVersion } from '../lib/package.js';
import { PLUGIN_MODULES, pluginsOf } from '../lib/ingest/payloads/formats/needed.js';

export const RUNTIME = Runtime.NODEJS_24_X;
export const ARCHITECTURE = Architecture.ARM_64;

const HANDLERS = [
  'sort',
  'gate',
  'store',
  'exchange',
  'seal',
  'summarise',
  'subscribe',
  'deliver',
  'webhooks',
  'evacuate',
] as const;

export type HandlerName = (typeof HANDLERS)[number];

/** Lays the prebuilt bundles and the configuration out as Lambda wants them. Nothing is compiled. */
export class Bundles extends Construct {
  /** The layer, or nothing if `deployment.layer` is off. */
  readonly layers: LayerVersion[] = [];
  /** Of every function: for each handler, a module that takes it from the layer's package. */
  readonly codeFolder: string;

  constructor(scope: Construct, id: string, config: WeirConfig) {
    super(scope, id);
    // CDK remembers an asset by its path, so another configuration needs another path.
    const unique = shortHash(this.node.path + JSON.stringify(config));
    const folder = join(Stage.of(this)?.outdir ?? 'cdk.out', `weir.${unique}`);
    rmSync(folder, { recursive: true, force: true });

    this.codeFolder = join(folder, 'code');
    mkdirSync(this.codeFolder, { recursive: true });
    for (const name of HANDLERS) {
      const source = `export { handler } from '${LAYER_PACKAGE}/${name}.mjs';\n`;
      writeFileSync(join(this.codeFolder, `${name}.mjs`), source);
    }

    installPackage(
      config.deployment.layer ? join(folder, 'layer', 'nodejs') : this.codeFolder,
      config,
    );
    if (!config.deployment.layer) return;
    this.layers.push(
      new LayerVersion(this, 'Layer', {
        description: `The logic and configuration of the Weir ${config.name}`,
        code: Code.fromAsset(join(folder, 'layer')),
        compatibleRuntimes: [RUNTIME],
        compatibleArchitectures: [ARCHITECTURE],
      }),
    );
  }
}

/** Writes the logic, the configuration and the payload plugins that some device type needs. */
function installPackage(parent: string, config: WeirConfig): void {
  const prebuilt = packagePath('dist', 'bundles', 'layer');
  if (!existsSync(prebuilt)) throw new WeirError(`${prebuilt} is missing. Run \`npm run build\`.`);
  const folder = join(parent, 'node_modules', LAYER_PACKAGE);
  const manifest = { name: LAYER_PACKAGE, version: packageVersion(), type: 'module' };
  cpSync(prebuilt, folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  writeFileSync(join(folder, LAYER_CONFIG_FILE), JSON.stringify(configFormat.write(config)));

  const needed: string[] = [...new Set(config.deviceTypes.flatMap(pluginsOf))];
  for (const name of Object.keys(PLUGIN_MODULES)) {
    if (!needed.includes(name)) rmSync(join(folder, `${layerPlugin(name)}.mjs`));
  }
  const exports = needed.map((name) => `export { ${name} } from './${layerPlugin(name)}.mjs';\n`);
  writeFileSync(join(folder, LAYER_PLUGINS_FILE), exports.join(''));
}
