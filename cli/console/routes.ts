import * as z from 'zod';
import { adopt, release } from '../../lib/client/index.js';
import { describeIssues } from '../../lib/config/problems.js';
import { LIMITS } from '../../lib/limits.js';
import { htmlDocument, webAsset } from './assets.js';
import type { Attached, Connection } from './connection.js';
import { json, RequestError, type Reply } from './http.js';
import { readMatches, readOverview, readQuarantine, readSeries } from './reads.js';

/** Takes the query of a GET or the body of a POST. */
export type Route = (input: unknown) => Reply | Promise<Reply>;

const name = z.string().min(1).max(LIMITS.nameLength);
const id = z.string().regex(/^[\w-]{1,64}$/, 'must be the id of a quarantined reading or value');
const typed = z.looseObject({ type: name.optional() });
const nothing = z.strictObject({});
const deviceQuery = z.strictObject({ device: name });
const quarantineQuery = z.strictObject({
  device: name.optional(),
  variable: name.optional(),
  reason: name.optional(),
  partition: name.optional(),
  verdict: z.enum(['rejected', 'invalid']).optional(),
  kind: z.enum(['reading', 'value', 'fact']).optional(),
  before: id.optional(),
});
const releaseBody = z.strictObject({ ids: z.array(id).min(1).max(100), force: z.boolean() });
const watchBody = z.strictObject({
  entity: z.string().trim().min(1).max(1024),
  k: z.int().min(1).max(50),
});

/** Everything that the console serves, by method and path. Whatever changes a stack is a POST. */
export function routes(connection: Connection): Map<string, Route> {
  /** Every route takes the name of a device type, and without one is for the stack's first. */
  function api<Input>(schema: z.ZodType<Input>, work: Work<Input>): Route {
    return async (given) => {
      const { type, ...rest } = parse(typed, given);
      const input = parse(schema, rest);
      const result = await connection.use(({ stack, ...others }) =>
        work({ ...others, stack: type === undefined ? stack : stack.ofType(type) }, input),
      );
      return json(result ?? null);
    };
  }
  const shared = <Input>(what: string, schema: z.ZodType<Input>, read: Read<Input>): Route =>
    api(schema, ({ stack, reads }, input) =>
      reads.get(JSON.stringify([what, stack.config.type, input]), () => read(stack, input)),
    );

  const page = htmlDocument(
    '<link rel="stylesheet" href="/style.css">',
    '<script src="/console.js"></script>',
  );

  return new Map(
    Object.entries({
      'GET /': file('text/html', page),
      'GET /console.js': file('text/javascript', webAsset('console.js')),
      'GET /style.css': file('text/css', webAsset('style.css')),
      'GET /api/overview': shared('overview', nothing, readOverview),
      'GET /api/series': shared('series', deviceQuery, readSeries),
      'GET /api/quarantine': shared('page', quarantineQuery, readQuarantine),
      'GET /api/matches': api(quarantineQuery, ({ stack }, query) => readMatches(stack, query)),
      'POST /api/release': api(releaseBody, ({ stack, reads }, { ids, force }) =>
        reads.changing(release(stack, ids, { force })),
      ),
      'POST /api/adopt': api(nothing, ({ stack, reads }) => reads.changing(adopt(stack))),
      'POST /api/entities': api(watchBody, ({ watches }, terms) => watches.entities(terms)),
      'POST /api/watch': api(
        watchBody,
        async ({ watches }, terms) => (await watches.entities(terms)).summaries,
      ),
    }),
  );
}

type Work<Input> = (attached: Attached, input: Input) => Promise<unknown>;
type Read<Input> = (stack: Attached['stack'], input: Input) => Promise<unknown>;

function parse<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const { success, data, error } = schema.safeParse(input, { reportInput: true });
  if (!success) throw new RequestError(400, describeIssues(error.issues).join('; '));
  return data;
}

function file(type: string, body: string): Route {
  return () => ({ type, body });
}
