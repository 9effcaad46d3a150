import type { Stack } from '../../lib/store/stack.js';
import type { WeirConfig } from '../../lib/config/config.js';
import { PROBE_LEVEL, probeIn, type Receipt } from '../../lib/model/probe.js';
import { messageOf } from '../../lib/errors.js';
import { parseObject } from '../../lib/formats/encodings.js';
import { queues } from '../../lib/names.js';
import type { Invocation, QueuedMessage, Stage } from '../../lib/run/batch.js';

/** No item has this key, so reading or deleting it tests a function's access and changes nothing. */
const NO_ITEM = { pk: PROBE_LEVEL, sk: PROBE_LEVEL };

interface Probe {
  readonly id: string;
  readonly envelope: object;
  readonly message: QueuedMessage;
}

/** What one function does with a probe. */
interface Step {
  /** Rejects if the function's role cannot use its tables. */
  tryTables(stack: Stack): Promise<unknown>;
  /** The queue that it passes the probe to. Absent where the route ends. */
  next?(config: WeirConfig, queue: string): string;
  /** Where that is a FIFO queue. */
  readonly group?: string;
}

const trySummaries = ({ tables }: Stack): Promise<unknown> => tables.summaries.get(NO_ITEM);

const STEPS = {
  sort: {
    tryTables: ({ shards }) => shards.list(),
    next: nextQueue(queues.inbox, queues.shards),
    group: 'probes',
  },
  gate: {
    tryTables: ({ tables, shards }) =>
      Promise.all([tables.state.get(NO_ITEM), shards.read(PROBE_LEVEL)]),
    next: nextQueue(queues.shards, queues.store),
  },
  store: { tryTables: ({ config, annotations }) => annotations.read(config.type) },
  summarise: { tryTables: trySummaries, next: ({ name }) => queues.shared(name, 'deliveries') },
  deliver: { tryTables: trySummaries },
  subscribe: { tryTables: trySummaries },
} satisfies Record<string, Step>;

/** From one of a partition's queues to its next. */
function nextQueue(from: typeof queues.inbox, to: typeof queues.inbox): Step['next'] {
  return ({ name, deviceTypes }, queue) => {
    const own = deviceTypes
      .flatMap(({ partitions }) => partitions)
      .find((partition) => from(name, partition.name) === queue);
    if (!own) throw new Error(`No partition has the queue ${queue}.`);
    return to(name, own.name);
  };
}

/** Takes the probes of `weir doctor` out of each batch, so that `stage` never sees one. */
export function withProbes(stack: Stack, step: keyof typeof STEPS, stage: Stage): Stage {
  return async (messages, invocation) => {
    const probes = messages.flatMap((message) => probeOf(message) ?? []);
    if (probes.length === 0) return stage(messages, invocation);

    const taken = new Set(probes.map(({ message }) => message));
    const others = messages.filter((message) => !taken.has(message));
    const relayed = relay(stack, STEPS[step], probes, invocation);
    try {
      return [...taken, ...(others.length > 0 ? await stage(others, invocation) : [])];
    } finally {
      await relayed;
    }
  };
}

function probeOf(message: QueuedMessage): Probe | undefined {
  // This spares every other message a second parse.
  if (!message.body.includes(PROBE_LEVEL)) return undefined;
  const envelope = parseObject(message.body) ?? {};
  const { v, topic, payload } = envelope;
  if (typeof v !== 'number' || typeof topic !== 'string' || typeof payload !== 'string') {
    return undefined;
  }
  const id = probeIn({ topic, payload });
  return id === undefined ? undefined : { id, envelope, message };
}

/** A failure goes in the receipt and is not retried, so that it raises no alarm and leaves no dead letter. */
async function relay(
  stack: Stack,
  step: Step,
  probes: readonly Probe[],
  invocation: Invocation,
): Promise<void> {
  const { name } = stack.config.weir;
  const errors = new Map<Probe, string>();
  try {
    await step.tryTables(stack);
    const onward = probes.flatMap((probe) => {
      const queue = step.next?.(stack.config.weir, probe.message.queue);
      return queue ? { queue, group: step.group, body: probe.envelope, probe } : [];
    });
    for (const [{ probe, queue }, cause] of await stack.queues.send(onward)) {
      errors.set(probe, `Cannot send to ${queue}: ${messageOf(cause)}`);
    }
  } catch (error) {
    for (const probe of probes) errors.set(probe, messageOf(error));
  }

  const receipts = probes.map((probe) => {
    const body: Receipt = { probe: probe.id, queue: probe.message.queue, error: errors.get(probe) };
    return { queue: queues.shared(name, 'receipts'), body };
  });
  for (const cause of (await stack.queues.send(receipts)).values()) {
    invocation.warn("A probe's receipt could not be sent", cause);
  }
}
