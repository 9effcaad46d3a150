import { positionOf } from '../../aws/incidents.js';
import { viewsOf, type Stack } from '../../store/stack.js';
import { inBatches, mergeSorted } from '../../collections.js';
import type { IncidentKind } from '../../model/incident.js';
import type { IncidentRecord } from '../../model/notice.js';
import { UsageError } from '../../errors.js';
import { openIncidents } from '../../engine/health/index.js';
import { BATCH, matchesOf, pageOf, type Candidate, type Page, type PageOptions } from '../page.js';
import type { TimeRange, TypeFilter } from '../filters.js';

/** An incident matches if it lasted into the range. */
export interface IncidentFilter extends TypeFilter, TimeRange {
  /** Default: both. */
  readonly state?: 'open' | 'closed';
  readonly kind?: IncidentKind;
  readonly group?: string;
  readonly device?: string;
  readonly variable?: string;
}

/** The most recently opened first. */
export function incidents(
  stack: Stack,
  filter: IncidentFilter = {},
): AsyncGenerator<IncidentRecord> {
  return matchesOf(candidates(stack, filter));
}

export function incidentPage(
  stack: Stack,
  options: IncidentFilter & PageOptions = {},
): Promise<Page<IncidentRecord>> {
  return pageOf(candidates(stack, options, options.cursor), options);
}

/** @throws UsageError if no device type has an incident with that id. */
export async function findIncident(stack: Stack, id: string): Promise<IncidentRecord> {
  for (const view of id ? viewsOf(stack, {}) : []) {
    const stored = await view.health.incidents.get(id);
    if (stored) return (await upToDate(view, [stored]))[0];
  }
  throw new UsageError(`There is no incident "${id}".`);
}

function candidates(
  stack: Stack,
  filter: IncidentFilter,
  before?: string,
): AsyncGenerator<Candidate<IncidentRecord>> {
  const query = { device: filter.device, open: filter.state === 'open', kind: filter.kind, before };
  async function* ofType(view: Stack): AsyncGenerator<Candidate<IncidentRecord>> {
    for await (const batch of inBatches(view.health.incidents.query(query), BATCH)) {
      for (const item of await upToDate(view, batch))
        yield { cursor: positionOf(item), item: matches(item, filter) ? item : undefined };
    }
  }
  return mergeSorted(viewsOf(stack, filter).map(ofType), (a, b) => a.cursor > b.cursor);
}

/** An open incident is stored as it was when it opened. Its device's state has how it is now, and the edits how it was settled. */
async function upToDate(
  { config, devices, annotations }: Stack,
  stored: readonly IncidentRecord[],
): Promise<IncidentRecord[]> {
  const open = stored.filter(({ closedAt }) => closedAt === null);
  const states = await devices.readMany(open.map(({ device }) => device));
  const latest = states.flatMap(({ health }) => openIncidents(health));
  const byId = new Map(latest.map((incident) => [incident.id, incident]));
  const { inForce } = await annotations.read(config.type);
  const settling = new Map(
    inForce.map(({ incident, kind }) => [incident, kind === 'flag' ? 'fault' : 'real'] as const),
  );
  return stored.map((incident) => {
    const settled = settling.get(incident.id);
    const now = incident.closedAt === null && byId.get(incident.id);
    return { ...incident, ...now, ...(settled && { settled }) };
  });
}

function matches(incident: IncidentRecord, filter: IncidentFilter): boolean {
  const { state, from = -Infinity, to = Infinity } = filter;
  const { startedAt, closedAt } = incident;
  const fields = ['kind', 'group', 'variable'] as const;
  return (
    state !== (closedAt === null ? 'closed' : 'open') &&
    startedAt < to &&
    (closedAt ?? Infinity) >= from &&
    fields.every((field) => filter[field] === undefined || filter[field] === incident[field])
  );
}
