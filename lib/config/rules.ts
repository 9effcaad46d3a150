/** Rules as they are written, and which of them each device type gets. */
import * as z from 'zod';
import { LIMITS } from '../limits.js';
import { SEVERITIES } from './kinds.js';
import { parseDuration } from '../time.js';
import { ExpressionError } from './expression/syntax.js';
import { parseCondition, variableIndex, type Names } from './expression/terms.js';
import { expressionSchema } from './variables.js';

const names = z.array(z.string()).min(1);

const ruleSchema = z
  .strictObject({
    when: expressionSchema.describe('A condition on variables and tags, such as "box > -15".'),
    for: z
      .string()
      .refine((text) => parseDuration(text) !== undefined, {
        error: 'must be a duration such as 90s, 30m, 6h or 7d',
      })
      .optional()
      .describe('How long it must hold, such as 30m. Default: one reading is enough.'),
    until: expressionSchema
      .optional()
      .describe('A condition that ends it. Default: it ends when `when` has stopped holding.'),
    groups: names.optional().describe('The groups that it is for. Default: every device.'),
    alarm: z.enum(SEVERITIES).optional().describe('Raises an alarm of this severity.'),
    bad: names.optional().describe('The variables whose values it withholds.'),
    suspect: names.optional().describe('The variables whose values it marks as suspect.'),
  })
  .refine(({ alarm, bad, suspect }) => (alarm ?? bad ?? suspect) !== undefined, {
    error: 'must have at least one of alarm, bad and suspect',
  });

export const rulesSchema = z
  .record(z.string(), ruleSchema)
  .refine((rules) => Object.keys(rules).length <= LIMITS.rules, {
    error: `there must be at most ${LIMITS.rules} rules`,
  });

export type Rule = z.output<typeof ruleSchema>;
export type Rules = Readonly<Record<string, Rule>>;

/** What a device type has for rules to name. */
export interface RuleScope extends Required<Names> {
  readonly groups: readonly string[];
}

interface Misfit {
  readonly field: string;
  readonly message: string;
  /** Whether it could be right for another device type. */
  readonly isUnknownName: boolean;
}

/** A type's own rules, and the top-level ones for which it has every variable and tag, and some group. */
export function rulesOfType(shared: Rules = {}, own: Rules = {}, scope: RuleScope): Rules {
  const inherited = Object.entries(shared).flatMap(([name, rule]) => {
    const groups = rule.groups?.filter((group) => scope.groups.includes(group));
    const narrowed = groups ? { ...rule, groups } : rule;
    const fits = groups?.length !== 0 && !misfits(narrowed, scope).some((m) => m.isUnknownName);
    return fits ? [[name, narrowed] as const] : [];
  });
  return { ...Object.fromEntries(inherited), ...own };
}

/**
 * A rule must fit at least one of the types, and be right in each that has its names.
 *
 * @param at What the names of the rules' fields start with.
 */
export function* ruleConflicts(
  at: string,
  rules: Rules = {},
  scopes: readonly RuleScope[],
): Generator<string> {
  const groups = [...new Set(scopes.flatMap((scope) => scope.groups))];
  for (const [name, rule] of Object.entries(rules)) {
    const chosen = scopes.filter(
      (scope) => rule.groups?.some((g) => scope.groups.includes(g)) ?? true,
    );
    const byType = (chosen.length > 0 ? chosen : scopes)
      .map((scope) => misfits(rule, { ...scope, groups }))
      .sort((a, b) => a.length - b.length);
    const fitting = byType.filter((found) => !found.some(({ isUnknownName }) => isUnknownName));
    const found = fitting.length > 0 ? fitting.flat() : byType[0];
    yield* new Set(found.map(({ field, message }) => `${at}rules.${name}.${field}: ${message}`));
  }
}

/** @param at What the names of the variables' fields start with. */
export function onlyWhenConflicts(at: string, scope: RuleScope): string[] {
  return scope.variables.flatMap(({ name, onlyWhen }) =>
    misfit('onlyWhen', () => onlyWhen && parseCondition(onlyWhen, scope)).map(
      ({ field, message }) => `${at}variables.${name}.${field}: ${message}`,
    ),
  );
}

function misfits(rule: Rule, scope: RuleScope): Misfit[] {
  const conditions = (['when', 'until'] as const).flatMap((field) =>
    misfit(field, () => rule[field] && parseCondition(rule[field], scope)),
  );
  const marked = (['bad', 'suspect'] as const).flatMap((field) =>
    (rule[field] ?? [])
      .flatMap((name) => misfit(field, () => variableIndex(name, { variables: scope.variables })))
      .map((found) => ({ ...found, message: found.message.replace(/^at character 1, /, '') })),
  );
  const groups = (rule.groups ?? [])
    .filter((group) => !scope.groups.includes(group))
    .map((group) => ({
      ...{ field: 'groups', isUnknownName: true },
      message: `there is no group "${group}"`,
    }));
  return [...conditions, ...marked, ...groups];
}

function misfit(field: string, check: () => unknown): Misfit[] {
  try {
    check();
    return [];
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return [{ field, message: error.message, isUnknownName: error.isUnknownName }];
  }
}
