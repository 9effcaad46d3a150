import { workerData } from 'node:worker_threads';
import { synthesize } from '../../stack.js';
import type { SynthesisJob } from './synthesize.js';

const { config, directory } = workerData as SynthesisJob;
synthesize(config, directory);
