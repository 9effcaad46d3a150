import { createServer, type IncomingMessage } from 'node:http';
import { listen } from '../../infra/local/listen.js';
import type { Stack } from '../../lib/aws/stack.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import type { Route } from './api.js';
import { Connection } from './connection.js';
import { checkSender, json, readJson, RequestError, send, type Reply } from './http.js';
import { routes } from './routes.js';

export interface RunningConsole {
  readonly url: string;
  /** Call it while the stack still runs, so that the console's subscriptions can be removed. */
  close(): Promise<void>;
}

/**
 * Serves the console of a stack on loopback. It reads nothing until a page asks.
 * @param options.port Default: any free one. A taken one throws `PortTakenError`.
 * @param options.reopen Finds the stack again after a failure, in case it has moved.
 */
export async function startConsole(
  stack: Stack,
  { port = 0, reopen }: { port?: number; reopen?: () => Promise<Stack> } = {},
): Promise<RunningConsole> {
  const connection = new Connection(stack, reopen);
  const table = routes(connection);
  const server = createServer((request, response) => {
    answer(table, request).then(
      (reply) => send(response, 200, reply),
      (error: unknown) => send(response, statusOf(error), json({ error: messageOf(error) })),
    );
  });
  return {
    url: `http://${await listen(server, port)}`,
    async close() {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      await connection.close();
    },
  };
}

async function answer(table: Map<string, Route>, request: IncomingMessage): Promise<Reply> {
  checkSender(request);
  const [path, ...query] = (request.url ?? '').split('?');
  const route = table.get(`${request.method} ${path}`);
  if (!route) throw new RequestError(404, 'There is no such page.');
  if (request.method === 'POST') return route(await readJson(request));
  return route(Object.fromEntries(new URLSearchParams(query.join('?'))));
}

/** A failure that is neither the request's nor the user's is the stack's. */
function statusOf(error: unknown): number {
  if (error instanceof RequestError) return error.status;
  return error instanceof WeirError ? 422 : 502;
}
