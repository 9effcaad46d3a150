import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import * as z from 'zod';
import { configSchema } from '../lib/config/config.js';
import { bundleFunctions } from './bundle-functions.js';

const modules = ['lib', 'infra', 'cli'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .map((file) => `${folder}/${file}`),
);

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({ entryPoints: ['index.ts', ...modules], outdir: 'dist', target: 'node20', format: 'esm' }),
  bundleFunctions('dist/bundles'),
]);
writeFileSync(
  'dist/weir.config.schema.json',
  JSON.stringify(z.toJSONSchema(configSchema, { io: 'input' }), null, 2),
);
