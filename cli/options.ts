import { InvalidArgumentError, type Command } from 'commander';

/** Parses a flag's value as a whole number within bounds. */
export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** Gathers the values of a flag that may be repeated. */
export function repeatable(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** The text that ends a command's `--help`. */
export function examples(...lines: string[]): string {
  return [`\nExample${lines.length > 1 ? 's' : ''}:`, ...lines].join('\n  ');
}

/** The file that `--config` names, before or after the subcommand. */
export function configPath(command: Command): string | undefined {
  return command.optsWithGlobals<{ config?: string }>().config;
}
