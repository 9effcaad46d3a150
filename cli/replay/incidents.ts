import { alarmsFirst, incidentJson, kindInWords, type Incident } from '../../lib/model/incident.js';
import { minuteOf } from '../../lib/engine/health/wording.js';
import { writeText } from '../output-file.js';
import { count, tableOf } from '../terminal.js';

const SHOWN = 10;

/** What `--incidents` writes: a line of JSON for each in its final state, in the order of opening. */
export function writeIncidents(path: string, incidents: readonly Incident[]): Promise<void> {
  const lines = incidents.map((incident) => `${JSON.stringify(incidentJson(incident))}\n`);
  return writeText(path, lines.join(''));
}

/** How many there are, and a table of the first few. Alarms come first, and then those that are still open. */
export function formatIncidents(incidents: readonly Incident[]): string {
  const open = incidents.filter(({ closedAt }) => closedAt === null);
  const closed = incidents.filter(({ closedAt }) => closedAt !== null);
  const table = tableOf([...open, ...closed].sort(alarmsFirst).slice(0, SHOWN), {
    device: ({ device }) => device,
    kind: kindInWords,
    'started (UTC)': ({ startedAt }) => minuteOf(startedAt),
    closed: ({ closedAt }) => (closedAt === null ? 'open' : minuteOf(closedAt)),
    detail: ({ detail }) => detail,
  });
  const rest = incidents.length > SHOWN ? ' --incidents writes them all.' : '';
  return `Incidents: ${count(incidents.length)}, with ${count(open.length)} open at the end.${rest}\n${table}`;
}
