import { randomUUID } from 'node:crypto';
import { WeirError } from '../../../lib/errors.js';

export interface Publication {
  readonly topic: string;
  readonly payload: Buffer;
}

export interface Query {
  readonly topicFilter: string;
  select(publication: Publication): Record<string, unknown>;
}

type Expression = (publication: Publication) => unknown;

const STATEMENT = /^SELECT\s+(.+?)\s+FROM\s+'([^']+)'$/is;
const COLUMN = /\s*('[^']*'|\d+|\w+\([^)]*\))\s+AS\s+(\w+)\s*(?:,|$)/giy;

const FUNCTIONS = new Map<string, Expression>([
  ["encode(*,'base64')", ({ payload }) => payload.toString('base64')],
  ['newuuid()', () => randomUUID()],
  ['timestamp()', () => Date.now()],
  ['topic()', ({ topic }) => topic],
]);

/**
 * Compiles the part of IoT SQL that wraps a payload: literals and a few functions, each with an
 * alias. Anything else is an error, so that no rule is quietly run wrong.
 */
export function compileSql(sql: string): Query {
  const unsupported = (): never => {
    throw new WeirError(`The local stack cannot run this rule: ${sql}`);
  };
  const [, list, topicFilter] = STATEMENT.exec(sql.trim()) ?? unsupported();
  const matches = [...list.matchAll(COLUMN)];
  if (matches.map(([text]) => text).join('') !== list) unsupported();

  const columns = matches.map(([, text, alias]) => ({
    alias,
    value: compileExpression(text) ?? unsupported(),
  }));
  return {
    topicFilter,
    select: (publication) =>
      Object.fromEntries(columns.map(({ alias, value }) => [alias, value(publication)])),
  };
}

function compileExpression(text: string): Expression | undefined {
  if (text.startsWith("'")) return () => text.slice(1, -1);
  if (/^\d+$/.test(text)) return () => Number(text);
  return FUNCTIONS.get(text.replace(/\s/g, '').toLowerCase());
}
