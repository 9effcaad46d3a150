import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { LAYER_PLUGINS_FILE, layerPlugin } from '../lib/aws/environment.js';
import { PLUGIN_MODULES } from '../lib/ingest/payloads/formats/needed.js';
import { FOR_NODE } from './bundle-command.js';

const LAMBDA: BuildOptions = {
  ...FOR_NODE,
  minify: true,
  // Some emulators of Lambda cannot load it.
  supported: { 'top-level-await': false },
  // The SDK imports these only on demand: in a browser, or where the environment has no credentials.
  external: [
    'bowser',
    ...['ini', 'process', 'sso', 'web-identity'].map(
      (source) => `@aws-sdk/credential-provider-${source}`,
    ),
  ],
  outExtension: { '.js': '.mjs' },
};

/** The layer's payload plugins come from a module that the construct writes for each stack. */
const chosenPlugins: Plugin = {
  name: 'chosen-plugins',
  setup(bundler) {
    bundler.onResolve({ filter: /\/plugins\.js$/ }, ({ importer }) =>
      /[\\/]ingest[\\/]payloads[\\/]/.test(importer)
        ? { path: `./${LAYER_PLUGINS_FILE}`, external: true }
        : undefined,
    );
  },
};

/**
 * Writes the layer's package. It has an entry for each handler and each plugin, over shared chunks, so
 * a function loads only what it uses. The construct lays it out, since npm packs no node_modules folder.
 */
export async function bundleFunctions(outdir: string): Promise<void> {
  const handlers = readdirSync('functions').filter((file) => file.endsWith('.ts'));
  const entryPoints = [
    ...handlers.map((file) => ({ in: `functions/${file}`, out: basename(file, '.ts') })),
    ...Object.entries(PLUGIN_MODULES).map(([name, file]) => ({ in: file, out: layerPlugin(name) })),
  ];
  await build({ ...LAMBDA, entryPoints, outdir, plugins: [chosenPlugins] });
}
