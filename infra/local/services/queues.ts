import { ACCOUNT, client, nameIn, REGION, type Call, type Dispatch, type Reply } from '../calls.js';
import type { Deployment } from '../template/deployment.js';
import { Fauxqs } from './fauxqs.js';

/** The origin in the URLs that fauxqs gives its queues. Callers see the endpoint's instead. */
const OWN_ORIGIN = `http://sqs.${REGION}.localhost`;
const RETURNS_URLS = new Set(['CreateQueue', 'GetQueueUrl', 'ListQueues']);

export interface QueueDepth {
  readonly name: string;
  readonly ready: number;
  readonly inFlight: number;
  readonly delayed: number;
}

type Listing = { name: string } & Record<
  `approximate${'Message' | 'Inflight' | 'Delayed'}Count`,
  number
>;

export interface QueuedMessage {
  readonly body: string;
  readonly messageAttributes: object;
  readonly delayUntil?: number;
}

interface Inspection {
  attributes: Record<string, string>;
  messages: Record<'ready' | 'delayed', QueuedMessage[]> & {
    inflight: { message: QueuedMessage }[];
  };
}

interface QueueProperties {
  VisibilityTimeout?: number;
  DelaySeconds?: number;
  MaximumMessageSize?: number;
  RedrivePolicy?: object;
}

interface SubscriptionProperties {
  TopicArn: string;
  Protocol: string;
  Endpoint: string;
  FilterPolicy?: object;
  FilterPolicyScope?: string;
  RawMessageDelivery?: boolean;
}

/** SQS and SNS. */
export class Queues {
  /** By receipt, the seconds after which a function has asked to have a message again. */
  private readonly postponed = new Map<string, number>();

  private constructor(
    private readonly fauxqs: Fauxqs,
    private readonly endpoint: string,
  ) {}

  /** @param endpoint The origin of the queues' URLs. */
  static async open(endpoint: string): Promise<Queues> {
    return new Queues(await Fauxqs.start(), endpoint);
  }

  readonly dispatch: Dispatch = (call) =>
    call.service === 'sns' ? this.sns(call) : this.sqs(call);

  /** Creates the deployment's queues, topics and subscriptions. */
  async create(deployment: Deployment): Promise<void> {
    const sqs = client(this.dispatch, 'sqs');
    const sns = client(this.dispatch, 'sns');
    for (const { ref, properties } of deployment.ofType<QueueProperties>('AWS::SQS::Queue')) {
      const { VisibilityTimeout, DelaySeconds, MaximumMessageSize, RedrivePolicy } = properties;
      const attributes = { VisibilityTimeout, DelaySeconds, MaximumMessageSize, RedrivePolicy };
      await sqs('CreateQueue', {
        QueueName: nameIn(ref),
        Attributes: Object.fromEntries(asText(attributes)),
      });
    }
    for (const { ref } of deployment.ofType('AWS::SNS::Topic')) {
      await sns('CreateTopic', { Name: nameIn(ref) });
    }
    const subscriptions = deployment.ofType<SubscriptionProperties>('AWS::SNS::Subscription');
    for (const { TopicArn, Protocol, Endpoint, ...rest } of subscriptions.map(
      (s) => s.properties,
    )) {
      const attributes = asText(rest).flatMap(([key, value], i) => [
        [`Attributes.entry.${i + 1}.key`, key] as const,
        [`Attributes.entry.${i + 1}.value`, value] as const,
      ]);
      await sns('Subscribe', { TopicArn, Protocol, Endpoint, ...Object.fromEntries(attributes) });
    }
  }

  /** Every queue at one instant. */
  async depths(): Promise<QueueDepth[]> {
    return (await this.fauxqs.inspect<Listing[]>('queues')).map((queue) => ({
      name: queue.name,
      ready: queue.approximateMessageCount,
      inFlight: queue.approximateInflightCount,
      delayed: queue.approximateDelayedCount,
    }));
  }

  /** A queue's attributes and all its messages, visible or not, without receiving them. */
  async peek(
    name: string,
  ): Promise<{ attributes: Record<string, string>; messages: QueuedMessage[] }> {
    const path = `queues/${encodeURIComponent(name)}`;
    const { attributes, messages } = await this.fauxqs.inspect<Inspection>(path);
    const inflight = messages.inflight.map(({ message }) => message);
    return { attributes, messages: [...inflight, ...messages.ready, ...messages.delayed] };
  }

  /** For how many seconds a function has postponed this delivery, if it has. It is told once. */
  takePostponement(receipt = ''): number | undefined {
    const seconds = this.postponed.get(receipt);
    this.postponed.delete(receipt);
    return seconds;
  }

  /** Also ends every long poll. */
  close(): Promise<void> {
    return this.fauxqs.close();
  }

  private async sqs({ action, input, caller }: Call): Promise<Reply> {
    if (action === 'ChangeMessageVisibilityBatch' && caller.type === 'function') {
      const { Entries } = input as {
        Entries: { ReceiptHandle: string; VisibilityTimeout: number }[];
      };
      for (const entry of Entries) this.postponed.set(entry.ReceiptHandle, entry.VisibilityTimeout);
    }
    const { QueueUrl: given } = input as { QueueUrl?: string };
    const QueueUrl = given && `${OWN_ORIGIN}/${ACCOUNT}/${nameIn(given)}`;
    const { status, body } = await this.fauxqs.post(
      { 'content-type': 'application/x-amz-json-1.0', 'x-amz-target': `AmazonSQS.${action}` },
      JSON.stringify({ ...input, QueueUrl }),
    );
    const text = RETURNS_URLS.has(action) ? body.replaceAll(OWN_ORIGIN, this.endpoint) : body;
    return { status, body: JSON.parse(text || '{}') as object };
  }

  private sns({ action, input }: Call): Promise<Reply> {
    return this.fauxqs.post(
      { 'content-type': 'application/x-www-form-urlencoded' },
      new URLSearchParams({ ...input, Action: action }).toString(),
    );
  }
}

/** Both services take attributes as text, with policies in JSON. */
function asText(attributes: object): [string, string][] {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]);
}
