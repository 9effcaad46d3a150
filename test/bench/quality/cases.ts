import { join } from 'node:path';
import { table } from '../../../cli/terminal.js';
import { checkBounds, misses, type Bounds } from '../../support/cases/bounds.js';
import type { LabelledStream } from '../../support/cases/measure.js';
import { readJson, readStream } from './files.js';
import type { Benchmark } from './report.js';

type Expected = Bounds & Partial<Pick<LabelledStream, 'variables'>>;

/** Invented fleets, one situation each, against the bounds in their `expected.json`. */
export async function cases(folder: string, names: string[]): Promise<Benchmark> {
  const expected = readJson<Expected>(join(folder, 'expected.json'));
  const bounded = names.filter((name) => name in expected);
  const streams = await Promise.all(
    bounded.map((name) => readStream(folder, name, expected[name].variables)),
  );
  return () => {
    const results = bounded.map((name, i) => checkBounds(streams[i], expected[name]));
    const lines = results.flatMap((own, i) =>
      own.map(({ met, text }, k) => [k === 0 ? bounded[i] : '', met ? 'pass' : 'FAIL', text]),
    );
    const passed = `${results.filter((own) => misses(own).length === 0).length} of ${results.length}`;
    const text = table(['cases', 'result', 'bound'], [...lines, ['all', passed, '']]);
    return { text, headline: { 'cases passed': passed } };
  };
}
