import { setTimeout as sleep } from 'node:timers/promises';
import { FORMAT_VERSION } from '../../aws/messages.js';
import { backOff } from '../../aws/retry.js';
import type { Stack } from '../../aws/stack.js';
import type { DeliveryMessage, SummaryMessage, TimerMessage } from '../../aws/summary-messages.js';
import {
  readWindow,
  unarchived,
  windowKey,
  writeWindow,
  type WindowRecord,
  type WindowUpdate,
} from '../../aws/windows.js';
import { WeirError } from '../../errors.js';
import { queues } from '../../names.js';
import { SUMMARY_LIMITS } from '../../summaries/limits.js';
import type { Notification } from '../../summaries/notification.js';
import type { Subscription } from '../../summaries/subscription.js';
import type { Vocabulary } from '../../summaries/vocabulary.js';
import { TumblingWindow } from '../../summaries/window.js';
import { MINUTE, SECOND } from '../../time.js';
import type { Invocation } from '../batch.js';
import type { MarkedEvent } from './device-facts.js';

/** How long after its original a resend with the same `id` is sure to be recognised. */
const RESEND_MEMORY = 10 * MINUTE;

/** One write takes no more, which keeps an item well under DynamoDB's limit even if nothing deflates. */
const WRITE = { events: 2000, outboxBytes: 64 * 1024 };

const LOST_RACES = 20;

/** An outbox is normally cleared by its writer within this time. Sending it too would duplicate it. */
const OUTBOX_PATIENCE_MS = [25, 75, 200];

/** What one caller does to a window. */
interface Errand<M extends DeliveryMessage> {
  /** The next change, or undefined once there is none. It may be asked again after a lost race. */
  change(record: WindowRecord): Promise<WindowUpdate | undefined> | WindowUpdate | undefined;
  /** The messages of the outbox that this caller can send. The others stay. */
  owed(record: WindowRecord): readonly M[];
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
    private readonly context: { stack: Stack; vocabulary: Vocabulary; invocation: Invocation },
    private readonly subscription: Subscription,
    private readonly entity: string,
  ) {
    this.key = windowKey(subscription, entity);
  }

  /** Counts the events that are new, and queues the notifications and the timer that follow. */
  async absorb(events: readonly MarkedEvent[]): Promise<void> {
    const { stack } = this.context;
    const queue = queues.shared(stack.config.name, 'deliveries');
    let waiting = events.toSorted((a, b) => a.receivedAt - b.receivedAt);

    await this.run({
      change: async (record) => {
        waiting = await this.uncounted(record, waiting);
        return waiting.length > 0 ? this.count(record, waiting) : undefined;
      },
      owed: ({ outbox }) => outbox,
      send: (messages) =>
        stack.queues.sendAll(
          messages.map((body) => ({ queue, body, delaySeconds: delayOf(body) })),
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
        const { closed: number, openedAt = null } = record.state ?? {};
        if (number !== timer.window || openedAt === null) return undefined;
        const window = this.open(record);
        const closed: Notification[] = [];
        window.close('time', closed);
        return { state: window.state, outbox: isWanted ? this.addressed(closed) : [], counted: [] };
      },
      owed: ({ outbox }) => outbox.filter((message) => message.kind === 'summary'),
      send: deliver,
    });
  }

  private async run<M extends DeliveryMessage>(errand: Errand<M>): Promise<void> {
    const { stack, invocation } = this.context;
    let record = await this.readSettled(errand);
    let lostRaces = 0;

    while (lostRaces < LOST_RACES && invocation.hasTime()) {
      const sent = errand.owed(record);
      if (sent.length > 0) await errand.send(sent);
      const update = await errand.change(record);
      if (!update && sent.length === 0) return;

      const kept = record.outbox.filter((message) => !sent.some((other) => other === message));
      const { state, outbox, counted } = update ?? { state: record.state, outbox: [], counted: [] };
      const next = { state, outbox: [...kept, ...outbox], counted };
      const written = await writeWindow(stack, this.key, record, next);
      // With nothing of its own to write, the caller is done: the winner has seen the outbox too.
      if (!update) return;
      if (!written) await backOff(lostRaces++);
      record = written ?? (await this.readSettled(errand));
    }
    throw new WeirError(`The window over ${this.entity} was not brought up to date in time.`);
  }

  private async readSettled(errand: Pick<Errand<DeliveryMessage>, 'owed'>): Promise<WindowRecord> {
    let record = await readWindow(this.context.stack, this.key);
    for (const pause of OUTBOX_PATIENCE_MS) {
      if (errand.owed(record).length === 0) break;
      await sleep(pause);
      record = await readWindow(this.context.stack, this.key);
    }
    return record;
  }

  private async uncounted(record: WindowRecord, events: MarkedEvent[]): Promise<MarkedEvent[]> {
    const isRecent = new Set(record.marks);
    const candidates = events.filter(({ mark }) => !isRecent.has(mark));
    // A redelivery keeps its receive time, but a publisher's resend has a later one.
    const since = candidates.reduce(
      (earliest, { event, receivedAt }) =>
        Math.min(earliest, receivedAt - (event.fact.id === undefined ? 0 : RESEND_MEMORY)),
      Infinity,
    );
    const marks = candidates.map(({ mark }) => mark);
    const unseen = await unarchived(this.context.stack, this.key, record, marks, since);
    // Of an event's copies, only the first finds its mark still there.
    return candidates.filter(({ mark }) => unseen.delete(mark));
  }

  /** Takes as many of the events as one write holds. */
  private count(record: WindowRecord, events: readonly MarkedEvent[]): WindowUpdate {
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
    if (dueAt !== null && !(wasOpen && state.closed === record.state?.closed)) {
      const timer = { subscription, entity, window: state.closed, dueAt };
      outbox.push({ v: FORMAT_VERSION, kind: 'timer', ...timer });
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
    return notifications.map((notification) => ({
      v: FORMAT_VERSION,
      kind: 'summary',
      destination,
      notification,
    }));
  }
}

function delayOf(message: DeliveryMessage): number | undefined {
  if (message.kind !== 'timer') return undefined;
  const seconds = Math.ceil((message.dueAt - Date.now()) / SECOND);
  return Math.min(Math.max(seconds, 0), message.subscription.maxWait);
}
