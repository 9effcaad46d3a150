/** From an expression's text to a term whose names are known and whose types agree. */
import leven from 'leven';
import { LIMITS } from '../../limits.js';
import { holdsNumbers } from '../kinds.js';
import { parseDuration } from '../../time.js';
import type { Variable } from '../variables.js';
import { ExpressionError, parseSyntax, tooDeep, type Syntax } from './syntax.js';

const ARITHMETIC = ['+', '-', '*', '/'] as const;
const ORDER = ['<', '<=', '>', '>='] as const;
const EQUALITY = ['==', '!='] as const;
const LOGIC = ['&&', '||'] as const;
type Operator = (typeof ARITHMETIC | typeof ORDER | typeof EQUALITY | typeof LOGIC)[number];

/** True is 1, false is 0, and a level is its rank. A variable is given by its place. */
export type Term =
  | { readonly op: 'constant'; readonly value: number | string }
  | { readonly op: 'variable'; readonly index: number }
  | { readonly op: 'rate'; readonly index: number; readonly over: number }
  | { readonly op: 'tag'; readonly name: string }
  | { readonly op: 'not' | 'negate' | 'abs'; readonly of: Term }
  | { readonly op: Operator; readonly left: Term; readonly right: Term };

/** What an expression can name. Without `tags`, any other name is taken for one. */
export interface Names {
  readonly variables: readonly Variable[];
  readonly tags?: readonly string[];
}

/** An ordinal variable's type is its levels. */
type Type = 'a number' | 'text' | 'true or false' | readonly string[];

interface Typed {
  readonly term: Term;
  readonly type: Type;
  readonly at: number;
}

/** @throws ExpressionError */
export function parseCondition(text: string, names: Names): Term {
  return termOf(typed(parseSyntax(text), names, 1), 'true or false');
}

/** @returns The place of the variable with that name. @throws ExpressionError that gives the nearest. */
export function variableIndex(name: string, { variables, tags = [] }: Names, at = 0): number {
  const index = variables.findIndex((variable) => variable.name === name);
  if (index >= 0) return index;
  const distance = (other: string): number => leven(name.toLowerCase(), other.toLowerCase());
  const [nearest] = [...variables.map((variable) => variable.name), ...tags].sort(
    (a, b) => distance(a) - distance(b),
  );
  const written = /^[\p{L}_][\p{L}\p{N}_.]*$/u.test(nearest) ? nearest : `\`${nearest}\``;
  throw new ExpressionError(`there is no variable "${name}". Did you mean ${written}?`, at, true);
}

function typed(node: Syntax, names: Names, depth: number): Typed {
  const at = startOf(node);
  if (depth > LIMITS.expressionDepth) throw tooDeep(at);
  const inner = (part: unknown): Typed => typed(part as Syntax, names, depth + 1);

  if (node.type === 'Identifier') return { ...named(node.name, names, at), at };
  if (node.type === 'Literal' && node.value !== null)
    return { ...constant(node.value as number | string | boolean), at };
  if (node.type === 'BinaryExpression')
    return { ...operation(node.operator, inner(node.left), inner(node.right)), at };
  if (node.type === 'CallExpression')
    return { term: call(node.callee.name, node.arguments.map(inner), at), type: 'a number', at };
  if (node.type === 'UnaryExpression' && node.operator !== '~') {
    const type = node.operator === '!' ? 'true or false' : 'a number';
    const of = termOf(inner(node.argument), type);
    return {
      term: node.operator === '!' ? { op: 'not', of } : node.operator === '-' ? negated(of) : of,
      type,
      at,
    };
  }
  throw new ExpressionError('this is no name, number, text, comparison or calculation', at);
}

function negated(of: Term): Term {
  return of.op === 'constant' ? { op: 'constant', value: -Number(of.value) } : { op: 'negate', of };
}

function startOf(node: Syntax): number {
  return node.at ?? startOf((node.left ?? node.test) as Syntax);
}

function named(name: string, names: Names, at: number): Omit<Typed, 'at'> {
  const isTag =
    names.tags?.includes(name) ?? names.variables.every((variable) => variable.name !== name);
  if (isTag) return { term: { op: 'tag', name }, type: 'text' };
  const index = variableIndex(name, names, at);
  return { term: { op: 'variable', index }, type: typeOf(names.variables[index]) };
}

function typeOf(variable: Variable): Type {
  if (holdsNumbers(variable)) return 'a number';
  if (variable.type === 'ordinal') return variable.levels;
  return variable.type === 'binary' ? 'true or false' : 'text';
}

function constant(value: number | string | boolean): Omit<Typed, 'at'> {
  if (typeof value === 'string') return { term: { op: 'constant', value }, type: 'text' };
  const type = typeof value === 'number' ? 'a number' : 'true or false';
  return { term: { op: 'constant', value: Number(value) }, type };
}

function operation(operator: string, left: Typed, right: Typed): Omit<Typed, 'at'> {
  const isIn = (operators: readonly string[]): boolean => operators.includes(operator);
  const of = (sides: Type, type: Type = 'true or false'): Omit<Typed, 'at'> => ({
    term: { op: operator as Operator, left: termOf(left, sides), right: termOf(right, sides) },
    type,
  });
  const levels = [left.type, right.type].find((type) => typeof type !== 'string');
  if (isIn(ARITHMETIC)) return of('a number', 'a number');
  if (isIn(ORDER)) return of(levels ?? 'a number');
  if (isIn(EQUALITY)) return of(levels ?? left.type);
  if (isIn(LOGIC)) return of('true or false');
  throw new ExpressionError(`the operator ${operator} before this is not known`, right.at);
}

function call(name: unknown, given: readonly Typed[], at: number): Term {
  const [first, second] = given;
  if (name === 'abs' && given.length === 1) return { op: 'abs', of: termOf(first, 'a number') };
  if (name === 'rate' && given.length === 2) {
    const [of, time] = [termOf(first, 'a number'), second.term];
    const over = time.op === 'constant' ? parseDuration(String(time.value)) : undefined;
    if (of.op === 'variable' && over) return { op: 'rate', index: of.index, over };
  }
  throw new ExpressionError("the functions are abs(number) and rate(variable, '1h')", at);
}

/** The term, if it is of that type. The name of a level becomes its rank. */
function termOf({ term, type, at }: Typed, wanted: Type): Term {
  if (String(type) === String(wanted)) return term;
  const rank = term.op === 'constant' ? [wanted].flat().indexOf(term.value as string) : -1;
  if (typeof wanted !== 'string' && rank >= 0) return { op: 'constant', value: rank };
  const [found, needed] = [type, wanted].map((side) =>
    typeof side === 'string' ? side : `one of '${side.join("', '")}'`,
  );
  throw new ExpressionError(`there is ${found} where ${needed} is needed`, at);
}
