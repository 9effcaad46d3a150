/** `npx tsx test/released/record-surface.ts BUILD` records that build's commands and template. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildFromArguments, record } from './recording.js';
import { commandLines, CONFIG, templateLines } from './surface.js';

const build = buildFromArguments();
const { synthesize } = await build.load('infra/stack.js');
const { Deployment } = await build.load('infra/local/template/deployment.js');

const directory = mkdtempSync(join(tmpdir(), 'weir-'));
const { stackName } = synthesize(CONFIG, directory);
const template = templateLines(new Deployment({ directory, stackName }, 'http://queues.test'));
rmSync(directory, { recursive: true });

record('template', template);
record('commands', await commandLines(join(build.folder, 'bin/weir.js')));
