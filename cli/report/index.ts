import { writeFile } from 'node:fs/promises';
import type { Decision, ReplayOptions } from '../../lib/run/replay.js';
import { seededRandom } from '../../lib/maths/random.js';
import type { Config } from '../../lib/config/config.js';
import type { Incident } from '../../lib/model/incident.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import type { Outcome } from '../../lib/model/tally/tally.js';
import { splitOutcome } from '../console/views.js';
import type { Frame, Report } from '../web/data.js';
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

export interface ReplayReport {
  /** Takes each decision, in the order of the rows. */
  observe(decision: Decision): void;
  /** @param notes What the run told the user besides its counts. */
  write(
    path: string,
    outcome: Outcome,
    notes: readonly string[],
    incidents: readonly Incident[],
  ): Promise<void>;
}

interface Run extends Pick<ReplayOptions, 'exchangeEvery'> {
  readonly config: Config;
  /** The file's name, without its folder. */
  readonly source: string;
}

/**
 * Gathers `weir replay --report`, in memory that does not grow with the rows. The same decisions
 * give the same bytes.
 */
export function createReport({ config, source, exchangeEvery }: Run): ReplayReport {
  const { rejectRate, observeOnly, enforce, profile, warmup, seed } = config.gate;
  const random = seededRandom(seed);
  const sample = new Sample(PLOTTED, random, config.gate);
  const devices = new Devices(random, config.gate);
  const rates = new Rates(config, exchangeEvery);
  const timeline = new Timeline();
  const span = new Span();
  let clock: Frame['clock'] = 'row';

  /** @param bytes The room for samples: the scatter plot may take half, and the series the rest. */
  function render(
    whole: Outcome,
    told: Pick<Report, 'notes' | 'incidents'>,
    bytes: number,
  ): string {
    const [outcome, partitions] = splitOutcome(whole);
    const points = sample.points(clock, bytes / 2);
    return reportDocument({
      ...{ source, ...told, outcome, partitions, ...points },
      frame: { variables: config.variables, clock },
      gate: { rejectRate, observeOnly, enforce, profile, warmup },
      span: span.ends,
      activity: timeline.periods,
      deviceCount: devices.size,
      devices: devices.worst(clock, bytes - sizeOf(points)),
      ...rates.finish(),
    });
  }

  return {
    observe(decision) {
      if (decision.reading.time !== null) clock = 'time';
      span.add(decision.reading.time);
      sample.add(decision);
      devices.add(decision);
      rates.add(decision);
      timeline.add(decision.verdict);
    },
    async write(path, outcome, notes, incidents) {
      const told = { notes, incidents: listIncidents(incidents) };
      const room = MAX_BYTES - Buffer.byteLength(render(outcome, told, 0));
      await writeFile(path, render(outcome, told, room)).catch((error: unknown) => {
        throw new WeirError(`Cannot write the report: ${messageOf(error)}`);
      });
    },
  };
}
