import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import * as z from 'zod';
import { configSchema } from '../lib/config/schema.js';
import { bundleCommand, bundleSynthesis } from './bundle-command.js';
import { bundleFunctions } from './bundle-functions.js';
import { bundleWeb } from './bundle-web.js';
import { DEMO_FILES, demoReadings } from './demo-readings.js';

const modules = ['lib', 'infra']
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`),
  )
  .filter((file) => /(?<!\.d)\.ts$/.test(file));

// The declarations come from `build:types`, which is too slow to repeat before every test run.
mkdirSync('dist', { recursive: true });
for (const entry of readdirSync('dist')) {
  if (entry !== 'types') rmSync(`dist/${entry}`, { recursive: true });
}

await Promise.all([
  build({ entryPoints: ['index.ts', ...modules], outdir: 'dist', target: 'node20', format: 'esm' }),
  bundleCommand('dist/cli'),
  bundleSynthesis('dist/bundles/synthesize.cjs'),
  bundleFunctions('dist/bundles/layer'),
  bundleWeb('dist/web'),
]);
for (const [file, span] of Object.entries(DEMO_FILES)) {
  writeFileSync(`dist/${file}`, demoReadings(span));
}
writeFileSync(
  'dist/weir.config.schema.json',
  JSON.stringify(z.toJSONSchema(configSchema, { io: 'input' }), null, 2),
);
