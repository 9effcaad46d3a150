import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { licences } from './bundle-web.js';

/** The starts of the names of the packages that most commands need. The others are loaded from node_modules. */
const BUNDLED = [
  '@aws-sdk/',
  '@date-fns/tz',
  '@msgpack/msgpack',
  'commander',
  'hyparquet',
  'iconv-lite',
  'js-quantities',
  'jsep',
  'leven',
  'lru-cache',
  'p-limit',
  'p-map',
  'papaparse',
  'tinyqueue',
  'zod',
];

/** What the command's bundle and the functions' have in common. */
export const FOR_NODE: BuildOptions = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  // The functions run on Node 24 in Lambda, and on the user's own Node in the local stack.
  target: 'node20',
  // The SDK's ES modules shake far smaller than its CommonJS build.
  mainFields: ['module', 'main'],
  // The packages that are CommonJS load Node's own modules with this.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
};

/**
 * Writes the `weir` command as a few files. Node takes about a millisecond to find and load each
 * module, and a command needs hundreds.
 */
export function bundleCommand(outdir: string): Promise<void> {
  return bundleForNode(join(outdir, 'main.js'), { entryPoints: ['cli/main.ts'], outdir });
}

/** Writes the local stack's synthesis as CommonJS, which loads only those of CDK's modules that it uses. */
export function bundleSynthesis(outfile: string): Promise<void> {
  return bundleForNode(outfile, {
    entryPoints: ['infra/local/template/synthesize-worker.ts'],
    outfile,
    format: 'cjs',
    splitting: false,
    define: { 'import.meta.url': 'ownUrl' },
    banner: { js: "const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
  });
}

/** @param main The file that gets the licences. */
async function bundleForNode(main: string, options: BuildOptions): Promise<void> {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, object>;
  const packages = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const { metafile } = await build({
    ...FOR_NODE,
    ...options,
    external: packages.filter((name) => !BUNDLED.some((start) => name.startsWith(start))),
    metafile: true,
  });
  appendFileSync(main, licences(Object.keys(metafile.inputs)));
}
