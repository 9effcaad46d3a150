import type { Quarantined, Status } from '../../lib/client/index.js';
import { iso } from '../../lib/time.js';
import { formatOutcome } from '../outcome.js';
import { count, printable, table } from '../terminal.js';

const LISTED_DEVICES = 10;
const PAYLOAD_PREVIEW = 60;

export function formatStatus(status: Status): string {
  const { name, devices } = status;
  const sections = [[`Weir ${name}`, ...health(status)].join('\n  ')];
  if (status.rows > 0) sections.push(formatOutcome(status));
  if (devices.length > 0) sections.push(deviceTable(status));
  return sections.join('\n\n');
}

function* health({
  warmup,
  snapshot,
  model,
  recent,
  queues,
  duplicates,
}: Status): Generator<string> {
  if (warmup) {
    yield `Warming up: ${count(warmup.held)} of ${count(warmup.needed)} readings are held.`;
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
  if (queues.deadLetters > 0)
    yield `${count(queues.deadLetters)} dead letters: run \`weir redrive\`.`;
  if (duplicates > 0) yield `${count(duplicates)} resent readings were recognised and dropped.`;
  if (model?.learning.length)
    yield `Too new to be judged: ${printable(model.learning.join(', '))}.`;
  if (model?.regime) {
    const { status, detail } = model.regime;
    const state = status === 'pending' ? 'awaits approval' : 'looks like a stuck sensor';
    yield `A new regime ${state}: ${printable(detail)}. \`weir adopt\` accepts it.`;
  }
}

/** A device that is failing now matters more than one with many refusals behind it. */
function deviceTable({ devices }: Status): string {
  const failing = devices.toSorted((a, b) => b.run - a.run).filter(({ run }) => run > 1);
  const listed = [...new Set([...failing, ...devices])].slice(0, LISTED_DEVICES);
  const ifWithholding = <T>(cell: T): T[] => (listed.some((d) => d.withheld > 0) ? [cell] : []);
  return table(
    [
      'device',
      'accepted',
      'rejected',
      'invalid',
      ...ifWithholding('values withheld'),
      'refused in a row',
      'last reason',
    ],
    listed.map((d) => [
      d.device,
      d.accepted,
      d.rejected,
      d.invalid,
      ...ifWithholding(d.withheld),
      d.run,
      d.lastReason ?? '',
    ]),
  );
}

export function quarantineTable(entries: readonly Quarantined[]): string {
  return table(
    ['id', 'time', 'device', 'reason', 'detail'],
    entries.map(({ id, time, device, reason, detail, payload }) => [
      id,
      iso(time).replace('.000Z', 'Z'),
      device ?? '-',
      reason,
      payload ? `${detail}: ${preview(payload)}` : detail,
    ]),
  );
}

function preview(base64: string): string {
  const text = Buffer.from(base64, 'base64').toString();
  return text.length > PAYLOAD_PREVIEW ? `${text.slice(0, PAYLOAD_PREVIEW)}…` : text;
}
