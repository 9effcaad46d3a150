/** Makes routes of a schema for the request and the work that answers it. */
import * as z from 'zod';
import { viewOf, type Stack } from '../../lib/store/stack.js';
import { describeIssues } from '../../lib/config/problems.js';
import { LIMITS } from '../../lib/limits.js';
import type { Attached, Connection } from './connection.js';
import { json, RequestError, type Reply } from './http.js';

/** Takes the query of a GET or the body of a POST. */
export type Route = (input: unknown) => Reply | Promise<Reply>;

export const name = z.string().min(1).max(LIMITS.nameLength);

export const deviceInput = z.strictObject({ device: name });

export function idOf(what: string): z.ZodString {
  return z.string().regex(/^[\w-]{1,64}$/, `must be the id of ${what}`);
}

const typed = z.looseObject({ type: name.optional() });

type Work<On, Input> = (on: On, input: Input, type: string | undefined) => Promise<unknown>;
type Maker<On> = <Input>(schema: z.ZodType<Input>, work: Work<On, Input>) => Route;

export interface Api {
  /** Does its work anew for each request. */
  readonly plain: Maker<Attached>;
  /** A read whose answer all tabs share. */
  readonly shared: Maker<Stack>;
  /** Changes the stack, so no earlier answer is given again. */
  readonly action: Maker<Stack>;
}

/** Every route takes the name of a device type. Its work gets the view of that, or of the first. */
export function apiOf(connection: Connection): Api {
  const plain: Api['plain'] = (schema, work) => async (given) => {
    const { type, ...rest } = parse(typed, given);
    const input = parse(schema, rest);
    const result = await connection.use(({ stack, ...others }) =>
      work({ ...others, stack: viewOf(stack, { type }) }, input, type),
    );
    return json(result ?? null);
  };
  let questions = 0;
  return {
    plain,
    shared(schema, read) {
      const question = questions++;
      return plain(schema, ({ stack, reads }, input, type) =>
        reads.get(JSON.stringify([question, type, input]), () => read(stack, input, type)),
      );
    },
    action: (schema, act) =>
      plain(schema, ({ stack, reads }, input, type) => reads.changing(act(stack, input, type))),
  };
}

function parse<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const { success, data, error } = schema.safeParse(input, { reportInput: true });
  if (!success) throw new RequestError(400, describeIssues(error.issues).join('; '));
  return data;
}
