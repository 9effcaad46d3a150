import { DEFAULT_PARTITIONS, numbered } from '../../../cli/partitions.js';
import { parseConfig } from '../../../lib/config/config.js';
import type { Incident } from '../../../lib/model/incident.js';
import { Replay } from '../../../lib/run/replay.js';
import { HOUR } from '../../../lib/time.js';
import type { LabelledStream, Trial } from './measure.js';
import type { Fault } from './world.js';

/** The incidents that `weir replay` finds in a stream, each in its final state. */
export function incidentsIn(
  { variables, rows, warmup }: LabelledStream,
  { enforce }: Trial,
): Incident[] {
  const partitions = numbered(DEFAULT_PARTITIONS);
  const config = parseConfig({ name: 'bench', partitions, variables, gate: { enforce, warmup } });
  const latest = new Map<string, Incident>();
  const onIncident = (incident: Incident) => void latest.set(incident.id, incident);
  const replay = new Replay(config, { onDecision() {}, onIncident });
  for (const { reading } of rows) replay.push(reading);
  replay.finish();
  replay.openIncidents().forEach(onIncident);
  return [...latest.values()];
}

/**
 * What is wrong with a case's incidents. A fault must open in time as one of its kinds, its sensor
 * may have two incidents at most, and the rest of the fleet one. A sound fleet may have none.
 */
export function incidentMisses(incidents: readonly Incident[], fault: Fault | null): string[] {
  const named = (some: readonly Incident[]) => some.map(({ detail }) => detail).join('; ');
  if (!fault) return incidents.length > 0 ? [`false: ${named(incidents)}`] : [];
  const { device, variable, kinds, from, withinHours } = fault;
  const own = incidents.filter((one) => one.device === device && one.variable === variable);
  const others = incidents.filter((one) => !own.includes(one));
  const isFound = own.some(
    ({ kind, openedAt }) =>
      kinds.includes(kind) && openedAt >= from && openedAt <= from + withinHours * HOUR,
  );
  const opened = own.map(
    ({ kind, openedAt }) => `${kind} after ${((openedAt - from) / HOUR).toFixed(1)} h`,
  );
  return [
    ...(isFound ? [] : [`not ${kinds.join(' or ')} within ${withinHours} h: ${opened.join(', ')}`]),
    ...(own.length > 2 ? [`flaps: ${opened.join(', ')}`] : []),
    ...(others.length > 1 ? [`false: ${named(others)}`] : []),
  ];
}
