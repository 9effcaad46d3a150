import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { messageOf } from '../../lib/errors.js';
import { OPERATOR, refusal } from './calls.js';
import type { Call, Caller, Dispatch, Reply, Service } from './calls.js';
import { listen } from './listen.js';
import type { PublishInput } from './services/broker.js';
import { parseS3 } from './services/buckets.js';

/** Room for the largest file of the lake. */
const MAX_REQUEST_BYTES = 128 * 1024 * 1024;
const CREDENTIAL = /Credential=([^/]+)\/[^/]+\/[^/]+\/([^/]+)\//;
const JSON_SERVICES = ['dynamodb', 'sqs', 'events', 'monitoring', 'secretsmanager', 'ssm'] as const;
const ISSUED_KEY_PREFIX = 'WEIRSANDBOX';

/** The calls that read what a path names. A pattern's groups are the call's input. */
const PATHS: readonly [Service, action: string, RegExp][] = [
  ['iot', 'DescribeEndpoint', /^\/endpoint$/],
  ['iot', 'ListTopicRules', /^\/rules$/],
  ['iot', 'GetTopicRule', /^\/rules\/(?<ruleName>\w+)$/],
  ['lambda', 'GetEventSourceMapping', /^\/2015-03-31\/event-source-mappings\/(?<UUID>[^/]+)$/],
];

/** One loopback HTTP server for every AWS API. It reads a request's signature but does not check it. */
export class Endpoint {
  url = '';
  /** Until it is set, every call is refused. */
  dispatch?: Dispatch;
  private readonly callers = new Map<string, Caller>();
  // An idle connection is kept, since closing one races with a client that is about to reuse it.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.answer(request).then(
      (reply) => respond(response, reply),
      (error) => respond(response, refusal('sqs', 'InternalFailure', messageOf(error), 500)),
    );
  });

  async listen(port: number): Promise<void> {
    this.url = `http://${await listen(this.server, port)}`;
  }

  /** A dummy access key whose calls are known to come from `caller`. */
  issueKey(caller: Caller): string {
    const key = `${ISSUED_KEY_PREFIX}${randomUUID()}`;
    this.callers.set(key, caller);
    return key;
  }

  revokeKey(key: string): void {
    this.callers.delete(key);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async answer(request: IncomingMessage): Promise<Reply> {
    const [, key, service] = CREDENTIAL.exec(request.headers.authorization ?? '') ?? [];
    const caller = key?.startsWith(ISSUED_KEY_PREFIX) ? this.callers.get(key) : OPERATOR;
    // A browser names the page's origin, and no web page has any business here.
    if (!service || !caller || request.headers.origin !== undefined) {
      return refusal('sqs', 'AccessDenied', 'Call this endpoint with an AWS SDK or CLI', 403);
    }
    if (!this.dispatch) return refusal('sqs', 'ServiceUnavailable', 'The stack is starting', 503);

    let parsed: Omit<Call, 'caller'>;
    try {
      parsed = parse(service, request, await readBody(request));
    } catch (error) {
      return refusal(service === 's3' ? service : 'sqs', 'InvalidRequest', messageOf(error));
    }
    return this.dispatch({ ...parsed, caller });
  }
}

function parse(service: string, request: IncomingMessage, body: Buffer): Omit<Call, 'caller'> {
  if (service === 's3') return parseS3(request, body);
  const speaksJson = JSON_SERVICES.find((own) => own === service);
  if (speaksJson) {
    const action = String(request.headers['x-amz-target']).replace(/.*\./, '');
    return { service: speaksJson, action, input: JSON.parse(body.toString()) as object };
  }
  if (service === 'sns' || service === 'cloudformation') {
    const { Action, ...input } = Object.fromEntries(new URLSearchParams(body.toString()));
    return { service, action: Action, input };
  }
  const [path, search] = (request.url ?? '').split('?');
  if (service.startsWith('iot') && path.startsWith('/topics/')) {
    const query = new URLSearchParams(search);
    const input: PublishInput = {
      topic: decodeURIComponent(path.slice('/topics/'.length)),
      payload: body,
      qos: Number(query.get('qos')),
      retain: query.get('retain') === 'true',
    };
    return { service: 'iot', action: 'Publish', input };
  }
  for (const [own, action, pattern] of PATHS) {
    const match = service.startsWith(own) && request.method === 'GET' && pattern.exec(path);
    if (match) return { service: own, action, input: { ...match.groups } };
  }
  throw new Error(`The local stack does not emulate this call to ${service}`);
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  if (size > MAX_REQUEST_BYTES) throw new Error(`A request may have ${MAX_REQUEST_BYTES} bytes`);
  return Buffer.concat(chunks);
}

function respond(response: ServerResponse, { status, body, tag }: Reply): void {
  const isXml = typeof body === 'string';
  response.statusCode = status;
  if (tag) response.setHeader('etag', tag);
  if (Buffer.isBuffer(body)) return void response.end(body);
  response.setHeader('content-type', isXml ? 'text/xml' : 'application/x-amz-json-1.0');
  response.setHeader('x-amzn-requestid', randomUUID());
  response.end(isXml ? body : JSON.stringify(body));
}
