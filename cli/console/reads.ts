/** What the console reads of a stack. Each read is bounded, however large the tables are. */
import { detail, deviceSeries, quarantinePage } from '../../lib/client/index.js';
import type { Page, QuarantineFilter, Stack } from '../../lib/client/index.js';
import { typeNames } from '../../lib/config/by-type.js';
import { topics } from '../../lib/names.js';
import type { Overview, Point, QuarantineRow, Releasable } from '../web/data.js';
import { inOrder, splitOutcome, toEntry, toPoints, toReleasable } from './views.js';

/** The latest entries of the quarantine that the overview plots. */
const PLOTTED_REFUSALS = 100;
/** The entries in a page that is shown, and in one that is listed for a release. */
const PAGE_ENTRIES = 25;
const PAGE_MATCHES = 500;

type PageQuery = QuarantineFilter & { cursor?: string };

/** AWS bills every read, and a refresh asks two queues of each partition for their depth. */
export function refreshSeconds({ aws, config }: Stack): number {
  const isEmulated = (aws.endpoint ?? process.env.AWS_ENDPOINT_URL) !== undefined;
  const partitions = config.weir.deviceTypes.flatMap((type) => type.partitions);
  return Math.max(isEmulated ? 1 : 10, Math.ceil(partitions.length / 10));
}

export async function readOverview(stack: Stack): Promise<Overview> {
  const { variables, gate, weir } = stack.config;
  const [first] = stack.config.partitions;
  const [{ status: whole, activity, sample }, refused] = await Promise.all([
    detail(stack),
    quarantinePage(stack, { limit: PLOTTED_REFUSALS }, ({ kind }) => kind !== 'fact'),
  ]);
  const [status, partitions] = splitOutcome(whole);
  const observeOnly = gate.observeOnly || status.overrides.observeUntil !== null;
  const accepted = sample.map(({ flagged, values, ...rest }): Point => ({
    ...rest,
    verdict: 'accepted',
    detail: flagged ? 'It would have been rejected' : null,
    values: inOrder(variables, values),
  }));
  return {
    status,
    partitions,
    activity,
    frame: { variables, clock: 'time' },
    types: typeNames(weir),
    groups: stack.config.groups.map((group) => group.name),
    gate: { rejectRate: gate.rejectRate, observeOnly, enforce: gate.enforce },
    topic: first.topic ?? topics.readings(weir.name, first.name, 'DEVICE'),
    refreshSeconds: refreshSeconds(stack),
    hasOlderRefusals: refused.next !== null,
    points: [...accepted, ...refused.items.map((entry) => toEntry(variables, entry))],
  };
}

export async function readQuarantine(stack: Stack, query: PageQuery): Promise<Page<QuarantineRow>> {
  const page = { ...query, limit: PAGE_ENTRIES };
  const { items, next } = await quarantinePage(stack, page);
  return { items: items.map((entry) => toEntry(stack.config.variables, entry)), next };
}

/** A page of what releasing all that a filter matches would take. */
export async function readMatches(stack: Stack, query: PageQuery): Promise<Page<Releasable>> {
  const page = { ...query, limit: PAGE_MATCHES };
  const { items, next } = await quarantinePage(stack, page, ({ kind }) => kind !== 'fact');
  return { items: items.map(toReleasable), next };
}

export async function readSeries(stack: Stack, { device }: { device: string }): Promise<Point[]> {
  return toPoints(stack.config.variables, device, await deviceSeries(stack, device));
}
