/** A device type's rules, compiled once for each group. */
import type { Group } from '../../config/groups.js';
import type { Rule } from '../../config/rules.js';
import { parseDuration } from '../../time.js';
import type { GateSetup } from '../setup.js';
import { Scope, type Condition } from './scope.js';

export interface CompiledRule {
  readonly name: string;
  readonly settings: Rule;
  readonly when: Condition;
  readonly until: Condition | null;
  /** `for`, in milliseconds. */
  readonly lasting: number;
}

export interface Rulebook {
  readonly scope: Scope;
  readonly rules: readonly CompiledRule[];
}

/**
 * Marks are made before the checks, and alarms follow them and run in the warm-up too. So each has
 * a scope and a memory of its own.
 */
interface Rulebooks {
  readonly marks: Rulebook;
  readonly alarms: Rulebook;
}

const NO_RULES = {};
const compiled = new WeakMap<object, WeakMap<object, Rulebooks>>();

export function rulebooksOf(setup: GateSetup, group: Group | undefined): Rulebooks {
  const { rules = NO_RULES } = setup;
  const owner = group ?? setup.variables;
  let byOwner = compiled.get(rules);
  if (!byOwner) compiled.set(rules, (byOwner = new WeakMap()));
  let books = byOwner.get(owner);
  if (!books) {
    const marks = rulebookOf(setup, group, ({ bad, suspect }) => (bad ?? suspect) !== undefined);
    const alarms = rulebookOf(setup, group, ({ alarm }) => alarm !== undefined);
    byOwner.set(owner, (books = { marks, alarms }));
  }
  return books;
}

function rulebookOf(
  setup: GateSetup,
  group: Group | undefined,
  isChosen: (rule: Rule) => boolean,
): Rulebook {
  const scope = new Scope((group ?? setup).variables);
  const rules = Object.entries(setup.rules ?? {})
    .filter(([, rule]) => isChosen(rule) && (rule.groups?.includes(group?.name ?? '') ?? true))
    .map(([name, settings]) => ({
      name,
      settings,
      when: scope.condition(settings.when),
      until: settings.until === undefined ? null : scope.condition(settings.until),
      lasting: parseDuration(settings.for ?? '0s') ?? 0,
    }));
  return { scope, rules };
}
