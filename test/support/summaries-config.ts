import { ConfigError } from '../../lib/errors.js';
import { describeIssues } from '../../lib/config/problems.js';
import { summariesSchema } from '../../lib/config/summaries.js';

/** Checks a `summaries` section on its own, and fills in its defaults. */
export function parseSummaries(input: object) {
  const parsed = summariesSchema.safeParse(input, { reportInput: true });
  if (!parsed.success) throw new ConfigError(describeIssues(parsed.error.issues));
  return parsed.data;
}
