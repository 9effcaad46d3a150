/** The console acts with the operator's credentials, so it answers only its own page and their scripts. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';

export const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  // The page's address holds the token, so no other site may be told it.
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

const ADVICE = 'Use the whole address that the console printed, with its ?token=.';

/** A request that is turned down, with the status to answer it with. */
export class RequestError extends Error {
  override name = 'RequestError';

  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Any page in the operator's browser can address the console. The Host header gives away a page that
 * has pointed its own name at loopback. Origin gives away any other, or Sec-Fetch-Site where the
 * browser sends no Origin, as for an image. A script sends neither.
 *
 * @param isPage Another site may link to the page, though it may fetch nothing.
 */
export function checkSender({ headers, socket }: FastifyRequest, isPage: boolean): void {
  const own = ['127.0.0.1', 'localhost'].map(
    (name) => new URL(`http://${name}:${socket.localPort}`),
  );
  const address = own.find(({ host }) => host === headers.host?.toLowerCase());
  if (!address) throw new RequestError(403, `The console answers only at ${own[0].origin}.`);

  const { origin = address.origin, 'sec-fetch-site': site = 'none' } = headers;
  const isOwn = origin === address.origin && (isPage || site === 'same-origin' || site === 'none');
  if (!isOwn) throw new RequestError(403, 'The console takes requests only from its own page.');
}

/**
 * Any user of the machine can connect to a loopback port, so a request needs the secret from the
 * address that the console printed: in the Authorization header, or else in the query. It is never
 * put in a cookie, which a browser would send to every other port of 127.0.0.1 too.
 */
export function checkToken({ headers, query }: FastifyRequest, token: string): void {
  const inQuery = (query as { token?: string | string[] }).token?.toString();
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? inQuery;
  if (!given) throw new RequestError(401, `The console's token is missing. ${ADVICE}`);
  // Digests have one length, so the time of the comparison tells nothing about the token.
  if (timingSafeEqual(digest(given), digest(token))) return;
  throw new RequestError(401, `The console's token is wrong: each run has a new one. ${ADVICE}`);
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
