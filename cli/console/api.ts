/** Declares routes by the fields of their request and the work that answers it. */
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { viewOf, type Stack } from '../../lib/store/stack.js';
import { describeIssues } from '../../lib/config/problems.js';
import { LIMITS } from '../../lib/limits.js';
import type { Attached, Connection } from './connection.js';
import { RequestError } from './guards.js';

export const name = z.string().min(1).max(LIMITS.nameLength);

type Input<Fields extends z.ZodRawShape> = z.infer<z.ZodObject<Fields>> & { type?: string };

/** Every route also takes a device `type`. Its work gets the stack's view of that, or of the first. */
type Declare = <Fields extends z.ZodRawShape>(
  path: string,
  fields: Fields,
  work: (stack: Stack, input: Input<Fields>, attached: Attached) => Promise<unknown>,
) => void;

/**
 * `get` and `post` do their work anew for each request. All tabs share the answer of a `read`, until
 * it is old or an `action` has changed the stack.
 */
export type Api = Record<'get' | 'post' | 'read' | 'action', Declare>;

export function apiOf(app: FastifyInstance, connection: Connection): Api {
  const declarer =
    (method: 'get' | 'post'): Declare =>
    (path, fields, work) => {
      const schema = z.strictObject({ ...fields, type: name.optional() });
      app[method]<{ Querystring: Record<string, unknown> }>(`/api/${path}`, async (request) => {
        delete request.query.token;
        const given = method === 'get' ? request.query : request.body;
        const { data, error } = schema.safeParse(given, { reportInput: true });
        if (error) throw new RequestError(400, describeIssues(error.issues).join('; '));
        const input = data as Input<typeof fields>;
        const result = await connection.use((attached) =>
          work(viewOf(attached.stack, input), input, attached),
        );
        return result ?? null;
      });
    };
  const [get, post] = [declarer('get'), declarer('post')];
  return {
    get,
    post,
    read: (path, fields, work) =>
      get(path, fields, (stack, input, attached) =>
        attached.reads.get(JSON.stringify([path, input]), () => work(stack, input, attached)),
      ),
    action: (path, fields, work) =>
      post(path, fields, (stack, input, attached) =>
        work(stack, input, attached).finally(() => attached.reads.clear()),
      ),
  };
}
