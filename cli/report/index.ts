import { writeFile } from 'node:fs/promises';
import { seededRandom } from '../../lib/ams/random.js';
import type { Config } from '../../lib/config/config.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import type { Outcome } from '../../lib/tally/tally.js';
import { splitOutcome } from '../console/views.js';
import type { Decision } from '../replay/engine.js';
import type { Report } from '../web/data.js';
import { Devices } from './devices.js';
import { reportDocument } from './document.js';
import { Rates } from './rates.js';
import { Sample } from './sample.js';
import { Timeline } from './timeline.js';

const MAX_BYTES = 2_800_000;
const PLOTTED = { accepted: 2500, refused: 500 };
/** A report that is too large is tried again with this much less of its samples. */
const THINNING = 0.75;
const LEAST_SHARE = 0.001;

export interface ReplayReport {
  /** Takes each decision, in the order of the rows. */
  observe(decision: Decision): void;
  write(path: string, outcome: Outcome): Promise<void>;
}

/**
 * Gathers `weir replay --report`, in memory that does not grow with the rows. The same decisions
 * give the same bytes.
 *
 * @param run.source The file's name, without its folder.
 */
export function createReport({ config, source }: { config: Config; source: string }): ReplayReport {
  const { rejectRate, observeOnly, profile, warmup, seed } = config.gate;
  const random = seededRandom(seed);
  const sample = new Sample(PLOTTED, random);
  const devices = new Devices(random);
  const rates = new Rates(rejectRate);
  const timeline = new Timeline();
  let clock: Report['clock'] = 'row';

  function gather(whole: Outcome, share: number): Report {
    const [outcome, partitions] = splitOutcome(whole);
    return {
      ...{ source, clock, outcome, partitions },
      variables: config.variables,
      gate: { rejectRate, observeOnly, profile, warmup },
      ...sample.points(clock, share),
      activity: timeline.periods,
      deviceCount: devices.size,
      devices: devices.worst(clock, share),
      rates: rates.rows,
    };
  }

  function render(outcome: Outcome, share = 1): string {
    const html = reportDocument(gather(outcome, share));
    const isDone = Buffer.byteLength(html) <= MAX_BYTES || share < LEAST_SHARE;
    return isDone ? html : render(outcome, share * THINNING);
  }

  return {
    observe(decision) {
      if (decision.reading.time !== null) clock = 'time';
      sample.add(decision);
      devices.add(decision);
      rates.add(decision);
      timeline.add(decision.verdict);
    },
    async write(path, outcome) {
      await writeFile(path, render(outcome)).catch((error: unknown) => {
        throw new WeirError(`Cannot write the report: ${messageOf(error)}`);
      });
    },
  };
}
