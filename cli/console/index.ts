import { randomBytes } from 'node:crypto';
import fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { listen } from '../../infra/local/listen.js';
import type { Stack } from '../../lib/store/stack.js';
import { messageOf, WeirError } from '../../lib/errors.js';
import { htmlDocument, webAsset } from './assets.js';
import { Connection } from './connection.js';
import { checkSender, checkToken, HEADERS, RequestError } from './guards.js';
import { addRoutes } from './routes.js';

const BODY_BYTES = 16 * 1024;
const BODY_FAULTS: Partial<Record<string, string>> = {
  FST_ERR_CTP_INVALID_MEDIA_TYPE: 'The body must be application/json.',
  FST_ERR_CTP_BODY_TOO_LARGE: `The body is over ${BODY_BYTES} bytes.`,
  FST_ERR_CTP_INVALID_JSON_BODY: 'The body is not JSON.',
};

/** Every view is the same document, whose script draws what the address asks for. */
const PAGE = '/:view?';
/** These are the same for every stack, and are all that is served without the token. */
const ASSETS = { '/console.js': 'text/javascript', '/style.css': 'text/css' };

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
  const token = randomBytes(24).toString('hex');
  const app = guardedServer(token);
  const page = htmlDocument(
    '<link rel="stylesheet" href="/style.css">',
    '<script src="/console.js"></script>',
  );
  app.get(PAGE, (_, reply) => reply.type('text/html').send(page));
  for (const [path, type] of Object.entries(ASSETS)) {
    const text = webAsset(path);
    app.get(path, (_, reply) => reply.type(`${type}; charset=utf-8`).send(text));
  }
  addRoutes(app, connection);
  await app.ready();
  return {
    url: `http://${await listen(app.server, port)}/?token=${token}`,
    token,
    async close() {
      await new Promise((resolve) => app.server.close(resolve).closeAllConnections());
      await connection.close();
    },
  };
}

function guardedServer(token: string): FastifyInstance {
  const app = fastify({ bodyLimit: BODY_BYTES, exposeHeadRoutes: false });
  // That leaves JSON, which no form can send, and no script of another origin without asking first.
  app.removeContentTypeParser('text/plain');
  app.addHook('onRequest', (request, reply, done) => {
    const { url: route = '' } = request.routeOptions;
    reply.headers(HEADERS);
    checkSender(request, route === PAGE);
    if (!(route in ASSETS)) checkToken(request, token);
    done();
  });
  app.setNotFoundHandler(() => {
    throw new RequestError(404, 'There is no such page.');
  });
  app.setErrorHandler((failure: FastifyError, { url }, reply) => {
    const error = BODY_FAULTS[failure.code] ?? messageOf(failure);
    // A failure that is neither the request's nor the user's is the stack's.
    reply.code(failure.statusCode ?? (failure instanceof WeirError ? 422 : 502));
    if (reply.statusCode === 401) reply.header('www-authenticate', 'Bearer');
    // The API fails in JSON, and a page in words that a browser shows as they are.
    return url.startsWith('/api/') ? { error } : `${error}\n`;
  });
  return app;
}
