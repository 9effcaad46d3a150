/** What `weir status` prints. */
import type { Status } from '../../lib/client/index.js';
import { refusalsOf } from '../../lib/model/device-counts.js';
import { DEFAULT_TYPE } from '../../lib/names.js';
import { alarmsFirst } from '../../lib/model/incident.js';
import { ofType } from '../listing.js';
import { formatOutcome } from '../outcome.js';
import { count, counted, printable, table, tableOf } from '../terminal.js';
import { incidentTable } from './incidents.js';
import { describeMute, describeObserve } from './overrides.js';

const LISTED_INCIDENTS = 10;
const LISTED_DEVICES = 10;
/** Any healthy device has a refusal now and then. One is listed above this share of its readings. */
const TROUBLED_SHARE = 0.05;

export function formatStatus(status: Status): string {
  const { name, type } = status;
  const title = type === DEFAULT_TYPE ? `Weir ${name}` : `Weir ${name}, device type ${type}`;
  const sections = [formatAttention([status]), [title, ...stateLines(status)].join('\n  ')];
  if (status.rows > 0) sections.push(formatOutcome(status));
  const devices = status.devices.filter(isTroubled);
  if (devices.length > 0) sections.push(troubledTable(devices));
  return sections.join('\n\n');
}

/** A line for each device type, and whatever needs attention in any. */
export function formatStatuses(types: readonly Status[]): string {
  const [{ name, queues }] = types;
  const counts = ['accepted', 'rejected', 'invalid', 'withheld', 'ignored'] as const;
  const rows = types.map((status) => [
    status.type,
    ...counts.map((field) => status[field]),
    status.queues.inbox + status.queues.store,
    stateOf(status),
  ]);
  return [
    formatAttention(types),
    '',
    `Weir ${name}`,
    '',
    table(['type', ...counts, 'queued', 'state'], rows),
    '',
    ...(queues.deadLetters > 0 ? [deadLetterAdvice(queues.deadLetters)] : []),
    "`weir status --type NAME` shows a type's partitions and worst devices.",
  ].join('\n');
}

/** What `weir status` leads with: open incidents, overrides and changed settings. */
function formatAttention(types: readonly Status[]): string {
  const open = types
    .flatMap(({ incidents }) => incidents)
    .sort((a, b) => alarmsFirst(a, b) || b.openedAt - a.openedAt);
  const moreThan = types.some(({ moreIncidents }) => moreIncidents) ? 'More than ' : '';
  const lines =
    open.length === 0
      ? ['No open incidents.']
      : [
          `${moreThan}${counted(open.length, 'open incident')}:`,
          incidentTable(open.slice(0, LISTED_INCIDENTS)),
        ];
  if (open.length > LISTED_INCIDENTS) lines.push('`weir incidents --open` lists them all.');
  return [...lines, ...new Set(types.flatMap((status) => [...changeLines(status)]))].join('\n');
}

function* changeLines({ type, overrides, changedSettings }: Status): Generator<string> {
  const shown = (value: unknown): string => (value === null ? 'not set' : JSON.stringify(value));
  if (overrides.observeUntil !== null) yield describeObserve(overrides.observeUntil);
  yield* overrides.mutes.map(describeMute);
  for (const { setting, value, deployed, edit } of changedSettings) {
    const change = `${setting}${ofType(type)} is ${shown(value)} (deployed: ${shown(deployed)})`;
    yield printable(`Changed by edit ${edit}: ${change}.`);
  }
}

function stateOf({ warmup, snapshot, model }: Status): string {
  if (snapshot?.stale) return `STALE for ${count(snapshot.ageSeconds)} s`;
  if (warmup) return `warming up: ${count(warmup.held)} of ${count(warmup.needed)}`;
  return model?.regime ? 'judging; has a new regime' : 'judging';
}

function deadLetterAdvice(deadLetters: number): string {
  return `${counted(deadLetters, 'dead letter')}: run \`weir redrive\`.`;
}

function* stateLines(status: Status): Generator<string> {
  const { warmup, snapshot, model, recent, queues, duplicates, ignored, keptApart } = status;
  if (warmup) {
    yield `Warming up: ${count(warmup.held)} of ${counted(warmup.needed, 'reading')} ${warmup.held === 1 ? 'is' : 'are'} held.`;
  }
  if (!snapshot) yield 'No exchange has run yet.';
  else if (snapshot.stale)
    yield `STALE: the last exchange was ${count(snapshot.ageSeconds)} s ago.`;
  else yield `Last exchange ${count(snapshot.ageSeconds)} s ago.`;

  if (recent.rejectRate !== null) {
    const rate = (100 * recent.rejectRate).toFixed(1);
    yield `Lately ${count(Number(recent.perSecond.toPrecision(3)))} readings/s, ${rate}% rejected.`;
  }
  yield `Queued messages: ${count(queues.inbox)} to judge, ${count(queues.store)} to store.`;
  if (queues.deadLetters > 0) yield deadLetterAdvice(queues.deadLetters);
  if (duplicates > 0) yield `Recognised and dropped ${counted(duplicates, 'resent reading')}.`;
  if (ignored > 0) yield `Ignored ${counted(ignored, 'housekeeping message')}.`;
  if (keptApart.length > 0)
    yield `Kept apart, in units that cannot be converted: ${printable(keptApart.join(', '))}.`;
  if (model?.learning.length)
    yield `Too new to be judged: ${printable(model.learning.join(', '))}.`;
  if (model?.regime) {
    const { status, detail } = model.regime;
    const state = status === 'pending' ? 'awaits approval' : 'looks like a stuck sensor';
    yield `A new regime ${state}: ${printable(detail)}. \`weir adopt\` accepts it.`;
  }
}

function isTroubled(device: Status['devices'][number]): boolean {
  const { accepted, rejected, invalid, run } = device;
  return run > 1 || refusalsOf(device) > TROUBLED_SHARE * (accepted + rejected + invalid);
}

/** A device that is failing now matters more than one with many refusals behind it. */
function troubledTable(devices: Status['devices']): string {
  const failing = devices.toSorted((a, b) => b.run - a.run).filter(({ run }) => run > 1);
  const listed = [...new Set([...failing, ...devices])].slice(0, LISTED_DEVICES);
  return tableOf(listed, {
    device: ({ device }) => device,
    accepted: ({ accepted }) => accepted,
    rejected: ({ rejected }) => rejected,
    invalid: ({ invalid }) => invalid,
    'values withheld': listed.some(({ withheld }) => withheld > 0) && (({ withheld }) => withheld),
    'would be refused': listed.some(({ flagged }) => flagged) && (({ flagged = 0 }) => flagged),
    'refused in a row': ({ run }) => run,
    'last reason': ({ lastReason }) => lastReason ?? '',
  });
}
