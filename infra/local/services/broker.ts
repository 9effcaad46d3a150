import { createServer, type Server, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { Aedes, type Client } from 'aedes';
import { IOT } from '../../../lib/aws/service-limits.js';
import { messageOf, WeirError } from '../../../lib/errors.js';
import { SECOND } from '../../../lib/time.js';
import { refusal, type Dispatch } from '../calls.js';
import { listen } from '../listen.js';
import type { Publication } from './rule-sql.js';
import type { Rules } from './rules.js';

/** The input of the data plane's Publish. */
export interface PublishInput extends Publication {
  readonly qos: number;
  readonly retain: boolean;
}

/** IoT Core's broker, on aedes. It takes no publication until it is given the rules. */
export class Broker {
  /** Host and port. */
  address = '';
  rules?: Rules;
  private intakeOpen = true;
  private readonly sockets = new Set<Socket>();
  private readonly admitting = new Set<Promise<void>>();
  private readonly forwarded = new WeakMap<Client, { second: number; count: number }>();
  private readonly server: Server;
  private readonly aedes: Aedes;

  /** @param warn Told of what IoT Core would refuse or drop without a word. */
  constructor(private readonly warn: (text: string) => void) {
    this.aedes = new Aedes({
      maxClientsIdLength: 128,
      authorizeForward: (client, packet) => (this.countForward(client), packet),
      // The rules run before the acknowledgement, so whatever a device has seen acknowledged is queued.
      authorizePublish: (_, { topic, payload }, done) => {
        if (!this.intakeOpen) return done(new Error('The stack is stopping'));
        const admitted = this.admit({ topic, payload: Buffer.from(payload) })
          .then(
            () => done(),
            (error: Error) => {
              warn(`A device was disconnected: ${messageOf(error)}`);
              done(error);
            },
          )
          .finally(() => this.admitting.delete(admitted));
        this.admitting.add(admitted);
      },
    });
    this.server = createServer({ noDelay: true }, (socket) => {
      if (!this.rules) return void socket.destroy();
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
      this.aedes.handle(socket);
    });
  }

  async listen(port: number): Promise<void> {
    await this.aedes.listen();
    this.address = await listen(this.server, port);
  }

  /** From now on only the functions may publish. Subscribers stay connected. */
  async closeIntake(): Promise<void> {
    this.intakeOpen = false;
    await Promise.all(this.admitting);
  }

  readonly dispatch: Dispatch = async ({ action, input, caller }) => {
    if (action === 'DescribeEndpoint') {
      return { status: 200, body: { endpointAddress: this.address } };
    }
    if (!this.intakeOpen && caller.type === 'operator') {
      return refusal('iot', 'ServiceUnavailableException', 'The local stack is stopping', 503);
    }
    const { topic, payload, qos, retain } = input as PublishInput;
    const problem = breach({ topic, payload });
    if (problem) return refusal('iot', 'InvalidRequestException', problem);

    await this.rules?.apply({ topic, payload });
    const publish = promisify(this.aedes.publish.bind(this.aedes));
    await publish({ cmd: 'publish', topic, payload, qos: qos ? 1 : 0, retain, dup: false });
    return { status: 200, body: {} };
  };

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    await new Promise<void>((resolve) => this.aedes.close(resolve));
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  /** Nothing is discarded here, since a local stack is often fed far faster than a fleet sends. */
  private countForward(client: Client): void {
    const second = Math.floor(Date.now() / SECOND);
    const before = this.forwarded.get(client);
    const count = before?.second === second ? before.count + 1 : 1;
    this.forwarded.set(client, { second, count });
    if (count !== IOT.publicationsPerSecond + 1) return;
    this.warn(
      `The subscriber ${client.id} gets over ${IOT.publicationsPerSecond} messages a second. IoT Core would discard the rest: see docs/feed.md.`,
    );
  }

  private async admit(publication: Publication): Promise<void> {
    const problem = breach(publication);
    if (problem) throw new WeirError(problem);
    if ((await this.rules?.apply(publication)) === 0) {
      this.warn(`No rule reads the topic ${publication.topic}, so nothing was stored.`);
    }
  }
}

/** Which of IoT Core's limits a publication breaks, if any. */
function breach({ topic, payload }: Publication): string | undefined {
  const counted = topic.replace(/^\$aws\/rules\/[^/]+\//, '');
  if (payload.length > IOT.payloadBytes) {
    return `a payload may have ${IOT.payloadBytes} bytes, and one on ${topic} has ${payload.length}`;
  }
  if (Buffer.byteLength(counted) > IOT.topicBytes) {
    return `a topic may have ${IOT.topicBytes} bytes: ${topic.slice(0, IOT.topicBytes)}…`;
  }
  if (counted.split('/').length > IOT.topicSlashes + 1) {
    return `a topic may have ${IOT.topicSlashes} slashes: ${topic}`;
  }
  if (/[+#]|^$|^\$(?!aws\/)/.test(topic)) return `nothing may be published to "${topic}"`;
  return undefined;
}
