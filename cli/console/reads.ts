/** What the console reads of a stack. Each read is bounded, however large the tables are. */
import { detail, deviceSeries, quarantinePage } from '../../lib/client/index.js';
import type { QuarantineFilter, Stack } from '../../lib/client/index.js';
import { topics } from '../../lib/names.js';
import type { EntryPage, Overview, Point } from '../web/data.js';
import { inOrder, splitOutcome, toEntry } from './views.js';

const PLOTTED_REFUSALS = 100;
const PAGE_ENTRIES = 25;

/** AWS bills every read, and a refresh asks two queues of each partition for their depth. */
export function refreshSeconds({ aws, config }: Stack): number {
  const isEmulated = (aws.endpoint ?? process.env.AWS_ENDPOINT_URL) !== undefined;
  return Math.max(isEmulated ? 1 : 10, Math.ceil(config.partitions.length / 10));
}

export async function readOverview(stack: Stack): Promise<Overview> {
  const { name, variables, gate } = stack.config;
  const [first] = stack.config.partitions;
  const [{ status: whole, activity, sample }, refused] = await Promise.all([
    detail(stack),
    quarantinePage(stack, { limit: PLOTTED_REFUSALS }, ({ kind }) => kind !== 'fact'),
  ]);
  const [status, partitions] = splitOutcome(whole);
  const accepted = sample.map(({ flagged, values, ...rest }): Point => ({
    ...rest,
    verdict: 'accepted',
    detail: flagged ? 'It would have been rejected' : null,
    values: inOrder(variables, values),
  }));
  return {
    ...{ status, partitions, activity, variables, clock: 'time' },
    gate: { rejectRate: gate.rejectRate, observeOnly: gate.observeOnly, enforce: gate.enforce },
    topic: first.topic ?? topics.readings(name, first.name, 'DEVICE'),
    refreshSeconds: refreshSeconds(stack),
    points: [...accepted, ...refused.entries.map((entry) => toEntry(variables, entry))],
  };
}

export async function readQuarantine(
  stack: Stack,
  filter: QuarantineFilter & { before?: string },
): Promise<EntryPage> {
  const { entries, next } = await quarantinePage(stack, { ...filter, limit: PAGE_ENTRIES });
  return { entries: entries.map((entry) => toEntry(stack.config.variables, entry)), next };
}

export async function readSeries(stack: Stack, device: string): Promise<Point[]> {
  return (await deviceSeries(stack, device)).map((point) => ({
    ...point,
    device,
    values: point.verdict === 'invalid' ? [] : inOrder(stack.config.variables, point.values),
  }));
}
