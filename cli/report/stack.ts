import type { Stack } from '../../lib/client/index.js';
import { stackReport, type Completeness, type ReportRange } from '../../lib/client/report.js';
import { sum } from '../../lib/maths/numbers.js';
import { DEFAULT_TYPE } from '../../lib/names.js';
import { packageVersion } from '../../lib/package.js';
import { reportDocument } from './document.js';
import { listIncidents } from './incidents.js';

/** These keep the page to a few megabytes. */
const MOST = { cells: 300_000, devices: 1000, edits: 1000 };

/** The offline page of `weir report`. Of a large fleet it lists the least complete devices. */
export async function stackPage(view: Stack, range: ReportRange): Promise<string> {
  const { type, variables, weir } = view.config;
  const { span, months, devices, incidents, edits } = await stackReport(view, range);
  const meanOf = ({ coverage }: Completeness): number => {
    const known = coverage.flat().filter((share) => share !== null);
    return sum(known) / known.length;
  };
  const room = Math.min(Math.ceil(MOST.cells / (months.length * variables.length)), MOST.devices);
  const { timeZone = 'UTC' } = range;
  const month = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: 'short' });
  return reportDocument({
    source: type === DEFAULT_TYPE ? weir.name : `${weir.name}, ${type}`,
    ...{ version: packageVersion(), madeAt: Date.now(), timeZone, span },
    variables: variables.map((own) => own.name),
    months: months.map((start) => month.format(start)),
    deviceCount: devices.length,
    completeness:
      devices.length > room
        ? devices.toSorted((a, b) => meanOf(a) - meanOf(b)).slice(0, room)
        : devices,
    incidents: listIncidents(incidents),
    editCount: edits.length,
    edits: edits.slice(0, MOST.edits),
  });
}
