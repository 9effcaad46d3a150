import type { Interceptor } from '../../infra/local/calls.js';
import { incidents, type Stack } from '../../lib/client/index.js';
import { groupBy, take } from '../../lib/collections.js';
import { noticeKey } from '../../lib/domain/notice.js';
import { ledgerFormat } from '../../lib/formats/index.js';
import type { IncidentNotification } from '../../lib/index.js';

/** Sees each ledger head that really reaches the table, so it belongs beneath the faults. */
export function ledgerWitness() {
  const heads = new Map();
  const interceptor: Interceptor = async (call, next) => {
    const reply = await next(call);
    const { Item } = call.input as { Item?: Record<string, { S: string; N: string; B: string }> };
    if (Item?.sk?.S === 'head' && Item.data && reply.status === 200) {
      const { state } = ledgerFormat.read(Number(Item.v.N), Buffer.from(Item.data.B, 'base64'));
      heads.set(`${Item.pk.S}#${Item.revision.N}`, {
        ledger: Item.pk.S,
        revision: Number(Item.revision.N),
        unreported: state.monitoring?.unreported ?? [],
      });
    }
    return reply;
  };

  /** Every opening and closing that a ledger recorded, each ledger's in order. */
  const changes = () =>
    [...groupBy(heads.values(), ({ ledger }) => ledger)].flatMap(([ledger, own]) =>
      own
        .sort((a, b) => a.revision - b.revision)
        .flatMap(({ unreported }, i) => {
          const before = own[i - 1]?.unreported.map((change) => noticeKey(change)) ?? [];
          return unreported.filter((change) => !before.includes(noticeKey(change)));
        })
        .map((change) => ({ ...change, ledger })),
    );
  return { interceptor, changes };
}

/** What the ledgers decided must be listed and told, and no sensor may have two incidents at once. */
export async function auditIncidents(
  stack: Stack,
  changes: ReturnType<ReturnType<typeof ledgerWitness>['changes']>,
  notifications: readonly IncidentNotification[],
) {
  const open = new Map();
  let openedTwice = changes.length - new Set(changes.map((change) => noticeKey(change))).size;
  for (const { ledger, variable, kind, id, closedAt } of changes) {
    const sensor = JSON.stringify([ledger, variable ?? [kind]]);
    if (closedAt !== null) open.delete(sensor);
    else if (open.has(sensor)) openedTwice++;
    else open.set(sensor, id);
  }

  const expected = new Map(changes.map(({ id, closedAt }) => [id, closedAt]));
  const listed = new Map((await take(incidents(stack))).map(({ id, closedAt }) => [id, closedAt]));
  const listedOpen = await take(incidents(stack, { state: 'open' }));
  const told = new Set(
    notifications.flatMap((n) => n.incidents.map(({ id }) => `${id}-${n.event}`)),
  );
  // A notification of very many lists only the first.
  const distinct = new Map(notifications.map((own) => [own.id, own]));
  const unlisted = [...distinct.values()].reduce((sum, n) => sum + n.count - n.incidents.length, 0);
  return {
    opened: expected.size,
    closed: expected.size - open.size,
    openedTwice,
    lost: [...expected].filter(([id, closedAt]) => listed.get(id) !== closedAt).length,
    unexpected:
      [...listed.keys()].filter((id) => !expected.has(id)).length +
      Math.abs(listedOpen.length - open.size),
    untold: Math.max(changes.filter((c) => !told.has(noticeKey(c))).length - unlisted, 0),
  };
}
