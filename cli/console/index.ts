import { createServer, type IncomingMessage } from 'node:http';
import { listen } from '../../infra/local/listen.js';
import type { Stack } from '../../lib/store/stack.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import type { Route } from './api.js';
import { Connection } from './connection.js';
import { checkSender, json, readJson, RequestError, send, type Reply } from './http.js';
import { ASSETS, routes } from './routes.js';
import { checkToken, newToken } from './token.js';

export interface RunningConsole {
  /** The address to open, with the token in it. */
  readonly url: string;
  readonly token: string;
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
  const token = newToken();
  const server = createServer((request, response) => {
    answer(table, token, request).then(
      (reply) => send(response, 200, reply),
      (error: unknown) => send(response, statusOf(error), failure(request, messageOf(error))),
    );
  });
  return {
    url: `http://${await listen(server, port)}/?token=${token}`,
    token,
    async close() {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      await connection.close();
    },
  };
}

async function answer(
  table: Map<string, Route>,
  token: string,
  request: IncomingMessage,
): Promise<Reply> {
  checkSender(request);
  const [path, ...search] = (request.url ?? '').split('?');
  const { token: given, ...query } = Object.fromEntries(new URLSearchParams(search.join('?')));
  if (!ASSETS.includes(path)) checkToken(token, request.headers.authorization, given);
  const route = table.get(`${request.method} ${path}`);
  if (!route) throw new RequestError(404, 'There is no such page.');
  return route(request.method === 'POST' ? await readJson(request) : query);
}

/** The API fails in JSON, and a page in words that a browser shows as they are. */
function failure({ url }: IncomingMessage, error: string): Reply {
  return url?.startsWith('/api/') ? json({ error }) : { type: 'text/plain', body: `${error}\n` };
}

/** A failure that is neither the request's nor the user's is the stack's. */
function statusOf(error: unknown): number {
  if (error instanceof RequestError) return error.status;
  return error instanceof WeirError ? 422 : 502;
}
