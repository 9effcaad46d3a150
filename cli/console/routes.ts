import * as z from 'zod';
import { adopt, release, type Stack } from '../../lib/client/index.js';
import { describeIssues } from '../../lib/config/problems.js';
import { LIMITS } from '../../lib/limits.js';
import { SECOND } from '../../lib/time.js';
import { htmlDocument, webAsset } from './assets.js';
import { json, RequestError, type Reply } from './http.js';
import { readOverview, readQuarantine, readSeries, refreshSeconds } from './reads.js';
import { SharedReads } from './shared-reads.js';
import type { Watches } from './watches.js';

/** Takes the query of a GET or the body of a POST. */
export type Route = (input: unknown) => Reply | Promise<Reply>;

const name = z.string().min(1).max(LIMITS.nameLength);
const id = z.string().regex(/^[\w-]{1,64}$/, 'must be the id of a quarantined reading or value');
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
export function routes(stack: Stack, watches: Watches): Map<string, Route> {
  const reads = new SharedReads(refreshSeconds(stack) * SECOND);
  const shared = <Input>(what: string, schema: z.ZodType<Input>, read: Work<Input>): Route =>
    api(schema, (input) => reads.get(what + JSON.stringify(input), () => read(input)));

  const page = htmlDocument(
    '<link rel="stylesheet" href="/style.css">',
    '<script src="/console.js"></script>',
  );

  return new Map(
    Object.entries({
      'GET /': file('text/html', page),
      'GET /console.js': file('text/javascript', webAsset('console.js')),
      'GET /style.css': file('text/css', webAsset('style.css')),
      'GET /api/overview': shared('overview', nothing, () => readOverview(stack)),
      'GET /api/series': shared('series', deviceQuery, ({ device }) => readSeries(stack, device)),
      'GET /api/quarantine': shared('page', quarantineQuery, (q) => readQuarantine(stack, q)),
      'POST /api/release': api(releaseBody, ({ ids, force }) =>
        reads.changing(release(stack, ids, { force })),
      ),
      'POST /api/adopt': api(nothing, () => reads.changing(adopt(stack))),
      'POST /api/watch': api(watchBody, (terms) => watches.summaries(terms)),
    }),
  );
}

type Work<Input> = (input: Input) => Promise<unknown>;

function api<Input>(schema: z.ZodType<Input>, work: Work<Input>): Route {
  return async (input) => {
    const { success, data, error } = schema.safeParse(input, { reportInput: true });
    if (!success) throw new RequestError(400, describeIssues(error.issues).join('; '));
    return json((await work(data)) ?? null);
  };
}

function file(type: string, body: string): Route {
  return () => ({ type, body });
}
