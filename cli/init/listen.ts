import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import mqtt from 'mqtt';
import { messageOf, WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import type { Message } from '../../lib/model/message.js';
import { SECOND } from '../../lib/time.js';
import { counted, note, progress } from '../terminal.js';
import type { Broker } from './broker.js';

export interface Listening {
  readonly topics: readonly string[];
  readonly seconds: number;
  readonly messages: number;
}

/** The most that is kept of topics and payloads. Working through them takes some tens of times as much. */
const MEGABYTES = 16;
/** How long a broker has to accept the connection and the subscriptions. */
const ANSWER_SECONDS = 15;
const HUNG_UP =
  'the broker hung up. Check the port, mqtt:// or mqtts://, and that this user may subscribe';

/**
 * Gathers messages until the time is up, a bound is reached, the broker hangs up or the user
 * presses Ctrl-C. It publishes nothing, and leaves no session on the broker.
 */
export async function listen({ address, options }: Broker, limits: Listening): Promise<Message[]> {
  const client = mqtt.connect({
    ...options,
    // A broker drops the client that had the same id.
    clientId: `weir-init-${randomBytes(6).toString('hex')}`,
    clean: true,
    reconnectPeriod: 0,
  });
  const heard: Message[] = [];
  let bytes = 0;
  let subscribed = 0;
  /** Its reason is an error, a note for the user, or empty when the time is up. */
  const ending = new AbortController();
  const isFull = (): boolean => heard.length >= limits.messages || bytes >= MEGABYTES * 2 ** 20;
  const interrupt = (): void => ending.abort('Interrupted.');
  const lose = (why: string): void =>
    ending.abort(
      subscribed === limits.topics.length || heard.length > 0
        ? `The connection was lost: ${why}.`
        : new WeirError(`Cannot listen to ${address}: ${why}.`),
    );
  let timer = setTimeout(lose, ANSWER_SECONDS * SECOND, `no answer in ${ANSWER_SECONDS} seconds`);

  function subscribe(topic: string): void {
    client.subscribe(topic, { qos: 0 }, (error) => {
      const refusal = `${address} refused the subscription to ${topic}. Check that this user may read it.`;
      if (error) return ending.abort(new WeirError(refusal));
      if (++subscribed < limits.topics.length || ending.signal.aborted) return;
      clearTimeout(timer);
      timer = setTimeout(() => ending.abort(''), limits.seconds * SECOND);
      note(`Listening to ${address} for ${counted(limits.seconds, 'second')}. Ctrl-C ends early.`);
    });
  }

  process.once('SIGINT', interrupt);
  client.on('error', (error) => lose(explain(error)));
  client.on('close', () =>
    lose(subscribed < limits.topics.length ? HUNG_UP : 'the broker closed it'),
  );
  client.on('connect', () => limits.topics.forEach(subscribe));
  client.on('message', (topic, sent) => {
    if (isFull()) return;
    // One byte over the limit is enough to show that a payload is too large.
    const payload = new Uint8Array(sent.subarray(0, LIMITS.payloadBytes + 1));
    heard.push({ topic, payload, receivedAt: Date.now() });
    bytes += topic.length + payload.length;
    progress(`${counted(heard.length, 'message')} heard`);
    if (!isFull()) return;
    ending.abort(
      `Stopped at the limit of ${counted(limits.messages, 'message')} or ${MEGABYTES} MB.`,
    );
  });

  await once(ending.signal, 'abort');
  clearTimeout(timer);
  process.off('SIGINT', interrupt);
  client.end(true);
  const reason = ending.signal.reason as WeirError | string;
  if (reason instanceof WeirError) throw reason;
  if (reason) note(reason);
  if (heard.length > 0) return heard;
  throw new WeirError(
    `Nothing was heard on ${limits.topics.join(' or ')}. Check the filter and that this user may read it, or listen for longer with --seconds.`,
  );
}

/** MQTT's return codes for a bad user name or password, and for a client that is not authorised. */
const NOT_ALLOWED: readonly unknown[] = [4, 5];

function explain(error: Error): string {
  const { code } = error as { code?: unknown };
  if (NOT_ALLOWED.includes(code)) {
    return 'the broker refused the credentials. Give them in the address, or in WEIR_MQTT_USERNAME and WEIR_MQTT_PASSWORD';
  }
  if (code === 'ECONNREFUSED') return 'the connection was refused. Check the host and the port';
  const isUntrusted = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(String(code));
  return isUntrusted
    ? "its certificate is not trusted. Name its authority's with --ca"
    : messageOf(error).trim() || String(code);
}
