import type { Decision, ReplayOptions } from '../../lib/run/replay.js';
import { seededRandom } from '../../lib/maths/random.js';
import type { Config } from '../../lib/config/config.js';
import type { Incident } from '../../lib/model/incident.js';
import type { Outcome } from '../../lib/model/tally/tally.js';
import { splitOutcome } from '../console/views.js';
import { writeText } from '../output-file.js';
import type { Frame } from '../web/data.js';
import { Devices } from './devices.js';
import { reportDocument, sizeOf } from './document.js';
import { listIncidents } from './incidents.js';
import { Rates } from './rates.js';
import { Sample } from './sample.js';
import { Span } from './span.js';
import { Timeline } from './timeline.js';

/** Samples are cut to this, which keeps the file under 3 MB. */
const MAX_BYTES = 2_800_000;
/** The readings in the scatter plot and the list of refusals. */
const PLOTTED = { accepted: 2500, refused: 500 };

interface Run extends Pick<ReplayOptions, 'exchangeEvery'> {
  readonly config: Config;
  /** The file's name, without its folder. */
  readonly source: string;
  /** Each other reject rate costs a replay, so they are compared on this many of the first rows. */
  readonly ratedRows?: number;
}

export interface ReplayReport {
  /** Takes each decision, in the order of the rows. */
  observe(decision: Decision): void;
  /** @param notes What the run told the user besides its counts. */
  write(path: string, outcome: Outcome, notes: string[], incidents: Incident[]): Promise<void>;
}

/**
 * Gathers `weir replay --report`, in memory that does not grow with the rows. The same decisions
 * give the same bytes.
 */
export function createReport(run: Run): ReplayReport {
  const { config, source, exchangeEvery, ratedRows = 200_000 } = run;
  const { rejectRate, observeOnly, enforce, profile, warmup, seed } = config.gate;
  const random = seededRandom(seed);
  const sample = new Sample(PLOTTED, random, config.gate);
  const devices = new Devices(random, config.gate);
  const rates = new Rates(config, ratedRows, exchangeEvery);
  const [timeline, span] = [new Timeline(), new Span()];
  let clock: Frame['clock'] = 'row';
  return {
    observe(decision) {
      if (decision.reading.time !== null) clock = 'time';
      for (const part of [span, sample, devices, rates, timeline]) part.add(decision);
    },
    write(path, whole, notes, incidents) {
      const [outcome, partitions] = splitOutcome(whole);
      const counts = {
        ...{ source, notes, outcome, partitions, ...rates.finish() },
        frame: { variables: config.variables, clock },
        gate: { rejectRate, observeOnly, enforce, profile, warmup },
        incidents: listIncidents(incidents),
        span: span.ends,
        activity: timeline.periods,
        deviceCount: devices.size,
      };
      // Of the bytes for samples, the scatter plot may take half, and the devices' series the rest.
      const withSamples = (bytes: number): string => {
        const points = sample.points(clock, bytes / 2);
        const worst = devices.worst(clock, bytes - sizeOf(points));
        return reportDocument({ ...counts, ...points, devices: worst });
      };
      return writeText(path, withSamples(MAX_BYTES - Buffer.byteLength(withSamples(0))));
    },
  };
}
