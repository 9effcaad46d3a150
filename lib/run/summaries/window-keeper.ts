import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../../aws/services.js';
import type { WindowRecord, WindowUpdate } from '../../aws/windows.js';
import type { Subscription } from '../../config/summaries.js';
import { WeirError } from '../../errors.js';
import { stamp } from '../../formats/encodings.js';
import { deliveryFormat } from '../../formats/index.js';
import { windowKey } from '../../formats/keys.js';
import { SUMMARY_LIMITS } from '../../limits.js';
import { clamp } from '../../maths/numbers.js';
import { queues } from '../../names.js';
import { CONFLICT, retryOnConflict } from '../../retry.js';
import type { IdentifiedEvent } from '../../summaries/event.js';
import type { DeliveryMessage, SummaryMessage, TimerMessage } from '../../summaries/messages.js';
import type { Notification } from '../../summaries/notification.js';
import type { Vocabulary } from '../../summaries/vocabulary.js';
import { TumblingWindow } from '../../summaries/window.js';
import { MINUTE, SECOND } from '../../time.js';
import type { Invocation } from '../batch.js';

/** How long after its original a resend with the same `id` is sure to be recognised. */
const RESEND_MEMORY = 10 * MINUTE;

/** One write takes no more, which keeps an item well under DynamoDB's limit even if nothing deflates. */
const WRITE = { events: 2000, outboxBytes: 64 * 1024 };

const WRITE_ATTEMPTS = 20;

/** Pauses to let an outbox's writer send it, which it normally does. Sending it too would duplicate it. */
const OUTBOX_PAUSES_MS = [25, 75, 200];

export interface WindowContext {
  readonly services: Services;
  readonly vocabulary: Vocabulary;
  readonly invocation: Invocation;
}

/** What one caller does to a window. */
interface Operation<M extends DeliveryMessage> {
  /** The next change, or undefined once there is none. It may be asked again after a conflict. */
  change(record: WindowRecord): Promise<WindowUpdate | undefined> | WindowUpdate | undefined;
  /** The messages of the outbox that this caller can send. The others stay. */
  sendable(record: WindowRecord): readonly M[];
  send(messages: readonly M[]): Promise<void>;
}

/**
 * Changes the stored windows of one subscription over one entity, safely beside other functions.
 * A closing and its notification are one conditional write, and whoever finds the notification
 * still there sends it. So it is sent at least once, and never in two versions.
 */
export class WindowKeeper {
  private readonly key: string;

  constructor(
    private readonly context: WindowContext,
    private readonly subscription: Subscription,
    private readonly entity: string,
  ) {
    this.key = windowKey(subscription, entity);
  }

  /** Counts the events that are new, and queues the notifications and the timer that follow. */
  async add(events: readonly IdentifiedEvent[]): Promise<void> {
    const { services } = this.context;
    const queue = queues.shared(services.config.weir.name, 'deliveries');
    let waiting = events.toSorted((a, b) => a.receivedAt - b.receivedAt);

    await this.run({
      change: async (record) => {
        waiting = await this.uncounted(record, waiting);
        return waiting.length > 0 ? this.count(record, waiting) : undefined;
      },
      sendable: ({ outbox }) => outbox,
      send: (messages) =>
        services.queues.sendAll(
          messages.map((message) => ({
            queue,
            body: stamp(deliveryFormat, message),
            delaySeconds: delayOf(message),
            tenant: this.subscription.subscriber,
          })),
        ),
    });
  }

  /**
   * Closes the timer's window if it is still open. The notification is delivered from here, since
   * a function that fed its own queue would in time be stopped by Lambda as a loop.
   *
   * @param isWanted false once the subscription has been removed: the window is then dropped.
   */
  async expire(
    timer: TimerMessage,
    isWanted: boolean,
    deliver: (summaries: readonly SummaryMessage[]) => Promise<void>,
  ): Promise<void> {
    await this.run({
      change: (record) => {
        const { state } = record;
        if (state?.closed !== timer.window || state.openedAt === null) return undefined;
        const window = this.open(record);
        const closed: Notification[] = [];
        window.close('time', closed);
        return { state: window.state, outbox: isWanted ? this.addressed(closed) : [], counted: [] };
      },
      sendable: ({ outbox }) => outbox.filter((message) => message.kind === 'summary'),
      send: deliver,
    });
  }

  /** Sends what the outbox holds and writes the next change, until there is neither. */
  private run<M extends DeliveryMessage>(operation: Operation<M>): Promise<void> {
    const { services, invocation } = this.context;
    const failure = `The window over ${this.entity} was not brought up to date in time.`;

    return retryOnConflict<void>({ attempts: WRITE_ATTEMPTS, failure }, async () => {
      let record = await this.readSettled(operation);
      while (invocation.hasTime()) {
        const sent = operation.sendable(record);
        if (sent.length > 0) await operation.send(sent);
        const update = await operation.change(record);
        if (!update && sent.length === 0) return undefined;

        const kept = record.outbox.filter((message) => !sent.some((other) => other === message));
        const { state = record.state, outbox = [], counted = [] } = update ?? {};
        const next = { state, outbox: [...kept, ...outbox], counted };
        const written = await services.windows.write(this.key, record, next);
        // This write only cleared the outbox. If it met a conflict, the other writer clears it.
        if (!update) return undefined;
        if (!written) return CONFLICT;
        record = written;
      }
      throw new WeirError(failure);
    });
  }

  private async readSettled(
    operation: Pick<Operation<DeliveryMessage>, 'sendable'>,
  ): Promise<WindowRecord> {
    let record = await this.context.services.windows.read(this.key);
    for (const pause of OUTBOX_PAUSES_MS) {
      if (operation.sendable(record).length === 0) break;
      await sleep(pause);
      record = await this.context.services.windows.read(this.key);
    }
    return record;
  }

  private async uncounted(
    record: WindowRecord,
    events: IdentifiedEvent[],
  ): Promise<IdentifiedEvent[]> {
    const isRecent = new Set(record.fingerprints);
    const candidates = events.filter(({ fingerprint }) => !isRecent.has(fingerprint));
    // A redelivery keeps its receive time, but a publisher's resend has a later one.
    const since = candidates.reduce(
      (earliest, { event, receivedAt }) =>
        Math.min(earliest, receivedAt - (event.fact.id === undefined ? 0 : RESEND_MEMORY)),
      Infinity,
    );
    const fingerprints = candidates.map(({ fingerprint }) => fingerprint);
    const unseen = await this.context.services.windows.notArchived(
      this.key,
      record,
      fingerprints,
      since,
    );
    // Of an event's copies, only the first finds its fingerprint still there.
    return candidates.filter(({ fingerprint }) => unseen.delete(fingerprint));
  }

  /** Takes as many of the events as one write holds. */
  private count(record: WindowRecord, events: readonly IdentifiedEvent[]): WindowUpdate {
    const { subscription, entity } = this;
    const window = this.open(record);
    const wasOpen = window.dueAt !== null;
    const outbox: DeliveryMessage[] = [];
    let bytes = 0;
    let taken = 0;
    while (taken < Math.min(events.length, WRITE.events) && bytes < WRITE.outboxBytes) {
      const closed: Notification[] = [];
      window.add(events[taken++].event, closed);
      for (const message of this.addressed(closed)) {
        outbox.push(message);
        bytes += Buffer.byteLength(JSON.stringify(message));
      }
    }
    const { state, dueAt } = window;
    const hasTimer = wasOpen && state.closed === record.state?.closed;
    if (dueAt !== null && !hasTimer) {
      outbox.push({ kind: 'timer', subscription, entity, window: state.closed, dueAt });
    }
    return { state, outbox, counted: events.slice(0, taken) };
  }

  private open({ state }: WindowRecord): TumblingWindow {
    const { subscription, entity, context } = this;
    const maxBytes = SUMMARY_LIMITS.windowBytes;
    return new TumblingWindow(
      { subscription, entity, vocabulary: context.vocabulary, maxBytes },
      state,
    );
  }

  private addressed(notifications: readonly Notification[]): SummaryMessage[] {
    const { destination } = this.subscription;
    return notifications.map((notification) => ({ kind: 'summary', destination, notification }));
  }
}

function delayOf(message: DeliveryMessage): number | undefined {
  if (message.kind !== 'timer') return undefined;
  const seconds = Math.ceil((message.dueAt - Date.now()) / SECOND);
  return clamp(seconds, 0, message.subscription.maxWait);
}
