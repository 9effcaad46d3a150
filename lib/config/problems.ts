import type * as z from 'zod';

type Issue = z.core.$ZodIssue;

/** Turns a schema's complaints into lines of the form `field: what is wrong`. */
export function describeIssues(issues: readonly Issue[], parent: PropertyKey[] = []): string[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => `${fieldName([...path, key])}: is not a known setting`);
    }
    // Of a union's branches, the one for this type of input is the one that the user meant.
    const meant = issue.code === 'invalid_union' && issue.errors.find(acceptsType);
    return meant ? describeIssues(meant, path) : [`${fieldName(path)}: ${complaint(issue)}`];
  });
}

function acceptsType(issues: readonly Issue[]): boolean {
  return !issues.some((issue) => issue.code === 'invalid_type' && issue.path.length === 0);
}

const KINDS: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'an object',
  record: 'an object',
  string: 'text',
};

const COUNTED: Record<string, string> = { array: ' entries', string: ' characters' };

function complaint(issue: Issue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is required'
        : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.map(String).join(', ')}`;
    case 'too_small':
      if (issue.origin in COUNTED && issue.minimum === 1) return 'must not be empty';
      return bound(issue.origin, issue.inclusive ? 'at least' : 'above', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'below', issue.maximum);
    default:
      return issue.message;
  }
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  return origin in COUNTED
    ? `must have ${relation} ${limit}${COUNTED[origin]}`
    : `must be ${relation} ${limit}`;
}

function fieldName(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return steps.join('').replace(/^\./, '') || '(top level)';
}
