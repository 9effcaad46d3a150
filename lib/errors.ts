/** A failure that the user can act on. The command line prints its message and no stack trace. */
export class WeirError extends Error {
  override name = 'WeirError';
}

/** A command was called wrongly, so nothing was done. */
export class UsageError extends WeirError {
  override name = 'UsageError';
}

/** The configuration has mistakes, so nothing was started. */
export class ConfigError extends WeirError {
  override name = 'ConfigError';

  /** @param problems One line a mistake, each starting with the field it is in. */
  constructor(
    readonly problems: readonly string[],
    source = 'The configuration',
  ) {
    const count = problems.length === 1 ? 'a mistake' : `${problems.length} mistakes`;
    super([`${source} has ${count}:`, ...problems].join('\n  '));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
