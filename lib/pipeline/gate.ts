import pMap from 'p-map';
import { packJson } from '../aws/format.js';
import { quarantine } from '../aws/quarantine.js';
import { heldSpool } from '../aws/spool.js';
import type { Stack } from '../aws/stack.js';
import { groupBy } from '../collections.js';
import type { Config } from '../config/config.js';
import { queues } from '../names.js';
import { isReading } from '../domain/reading.js';
import { Work, type QueuedMessage, type Stage } from './batch.js';
import { decide, type Decided, type RecordedVerdict } from './decide.js';
import { openEnvelope } from './envelope.js';
import { modelReader, type Model } from './model.js';
import { byLedger, inRounds, publicationReader, type Publication } from './publication.js';
import { reporter } from './report.js';
import { blocksOf, healthOf, refusalOf, storeMessages, type Parcel } from './routing.js';

const CALLS = { concurrency: 16 };

type Outcomes = ReadonlyMap<Publication, readonly RecordedVerdict[]>;

/**
 * Judges a partition's inbox. Verdicts are recorded first, and every later write has a key that
 * follows from them, so a message can be retried from any point.
 */
export function gateStage(stack: Stack): Stage {
  const readModel = modelReader(stack);
  const readPublication = publicationReader(stack.config);
  const report = reporter(stack);

  return async (messages, invocation) => {
    const model = await readModel();
    const opened = messages.flatMap((message) => {
      try {
        const envelope = {
          partition: inboxOf(stack.config, message),
          ...openEnvelope(message, 'readings'),
        };
        return [{ message, publication: readPublication(envelope) }];
      } catch (error) {
        invocation.warn('Handing back a message that this release cannot open', error);
        return [];
      }
    });
    // A queue can deliver one publication twice in the same batch.
    const distinct = new Map(opened.map(({ publication }) => [publication.source, publication]));
    const work = new Work([...distinct.values()], invocation);

    const ready = model.gate ? work.intact : await hold(stack, work);
    for (const round of inRounds(ready)) {
      const decided = await decideAll(stack, model, round, work);
      const decisions = decided.flatMap((ledger) => ledger.decisions);
      const outcomes = groupBy(decisions, ({ arrival }) => arrival.publication);
      await Promise.all([
        report(model, decided, invocation),
        refuse(stack, outcomes, work),
        route(stack, outcomes, work),
      ]);
    }

    const done = new Set(work.intact.map(({ source }) => source));
    return opened.filter(({ publication }) => done.has(publication.source)).map((o) => o.message);
  };
}

function inboxOf({ name, partitions }: Config, { queue }: QueuedMessage): string | undefined {
  return partitions.find((partition) => queues.inbox(name, partition.name) === queue)?.name;
}

/** Keeps readings until the warm-up ends. Gives back the publications that need no model. */
async function hold({ tables }: Stack, work: Work<Publication>): Promise<Publication[]> {
  const spool = heldSpool(tables.state);
  const readable = groupBy(work.intact, (p) => p.arrivals.some(({ input }) => isReading(input)));
  const put = ({ source, envelope }: Publication): Promise<void> =>
    spool.put(source, { envelope: packJson(envelope) });
  await pMap(readable.get(true) ?? [], (held) => work.attempt([held], () => put(held)), CALLS);
  return readable.get(false) ?? [];
}

async function decideAll(
  { tables }: Stack,
  { gate }: Model,
  publications: readonly Publication[],
  work: Work<Publication>,
): Promise<Decided[]> {
  const attempts = await pMap(
    byLedger(publications),
    ({ holder, arrivals }) =>
      work.attempt(
        arrivals.map(({ publication }) => publication),
        () => decide(tables.ledger, gate, holder, arrivals),
      ),
    CALLS,
  );
  return attempts.filter((ledger) => ledger !== undefined);
}

/** Goes publication by publication, so that some are finished even if time runs out. */
async function refuse(stack: Stack, outcomes: Outcomes, work: Work<Publication>): Promise<void> {
  const refusals = [...outcomes].flatMap(([publication, decisions]) =>
    decisions.flatMap((decision) => {
      const entry = refusalOf(stack.config, decision);
      return entry ? [{ entry, publication }] : [];
    }),
  );
  await pMap(
    refusals,
    ({ entry, publication }) => work.attempt([publication], () => quarantine(stack, entry)),
    CALLS,
  );
}

async function route(
  { config, queues: outbox }: Stack,
  outcomes: Outcomes,
  work: Work<Publication>,
): Promise<void> {
  const parcels = [...outcomes].flatMap(([origin, own]) => parcelsOf(config, origin, own));
  for (const [{ origins }, cause] of await outbox.send(storeMessages(config, parcels))) {
    work.fail(origins, cause);
  }
}

function parcelsOf(
  config: Config,
  origin: Publication,
  decisions: readonly RecordedVerdict[],
): Parcel<Publication>[] {
  const accepted = decisions
    .toSorted((a, b) => a.arrival.index - b.arrival.index)
    .flatMap(({ arrival: { input, time }, entry: { verdict } }) =>
      isReading(input) && verdict.verdict === 'accepted' ? [{ reading: input, time, verdict }] : [],
    );
  const { source, home, envelope } = origin;
  const blocks = blocksOf(config, { source, receivedAt: envelope.receivedAt }, accepted);
  const changes = decisions.flatMap((d) => healthOf(d, config.summaries.unhealthyAfter) ?? []);
  return [
    ...blocks.map((block) => ({ origin, partition: block.partition, block })),
    ...changes.map((health) => ({ origin, partition: home, health })),
  ];
}
