/** A command is a description, from which come its parser, its help and the type of what it is given. */
import { Option, type Command } from 'commander';
import { examples } from './options.js';

interface Flag {
  readonly help: string;
  /** @param earlier What it gave for the same flag, if that is repeated. */
  readonly parse?: (text: string, earlier: never) => unknown;
  readonly choices?: readonly string[];
  readonly default?: unknown;
  readonly required?: true;
  /** The names of the flags that cannot be given with it. */
  readonly conflicts?: string[];
  /** Compares it with the command's other flags. @throws UsageError */
  readonly check?: (given: never) => void;
  /** Default: "Options:". */
  readonly heading?: string;
}

/**
 * Arguments and flags as Commander writes them, such as `<device>`, `[files...]`, `--json` and
 * `--limit <n>`. One that needs only help has that text.
 */
export type Inputs = Readonly<Record<string, string | Flag>>;

type CamelCase<Text> = Text extends `${infer First}-${infer Rest}`
  ? `${First}${Capitalize<CamelCase<Rest>>}`
  : Text;

/** `timeZone` for `--time-zone <zone>`, and `files` for `[files...]`. */
type NameOf<Key> = Key extends `${string}--${infer Long}`
  ? CamelCase<Long extends `${infer Name} ${string}` ? Name : Long>
  : Key extends `${'<' | '['}${infer Argument}${'>' | ']'}`
    ? Argument extends `${infer Name}...`
      ? Name
      : Argument
    : never;

type ValueOf<Key, Input> = Input extends { parse: (...text: never[]) => infer Parsed }
  ? Parsed
  : Input extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Key extends `${string}...${string}`
      ? string[]
      : Key extends `${string}${'>' | ']'}`
        ? string
        : boolean;

type AlwaysGiven<Key, Input> = Input extends { default: unknown } | { required: true }
  ? Key
  : Extract<Key, `<${string}` | `${string}...]`>;

/** The values of some inputs by their names, with the program's own `--config`. */
export type Given<Takes extends Inputs> = { readonly config?: string } & {
  readonly [Key in keyof Takes as NameOf<Key>]?: ValueOf<Key, Takes[Key]>;
} & {
  readonly [Key in keyof Takes as NameOf<AlwaysGiven<Key, Takes[Key]>>]: ValueOf<Key, Takes[Key]>;
};

interface Help {
  readonly summary: string;
  readonly alias?: string;
  /** Whether it runs when its group is called with no subcommand. */
  readonly isDefault?: boolean;
  /** Follows the flags. It starts with an empty line. */
  readonly notes?: string;
  readonly examples: readonly string[];
}

interface Description<Takes extends Inputs> extends Help {
  readonly takes: Takes;
  readonly run: (given: Given<Takes>) => Promise<void>;
}

/** Adds a command to the program, or to a group. */
export type Declare = (parent: Command) => Command;

export function command<const Takes extends Inputs>(
  name: string,
  { takes, run, ...help }: Description<Takes>,
): Declare {
  const inputs = Object.entries(takes).map(([syntax, input]): [string, Flag] => [
    syntax,
    typeof input === 'string' ? { help: input } : input,
  ]);
  return (parent) => {
    const declared = withHelp(parent.command(name, { isDefault: help.isDefault }), help);
    for (const [syntax, flag] of inputs) {
      if (syntax.startsWith('-')) declared.addOption(optionOf(syntax, flag));
      else declared.argument(syntax, flag.help);
    }
    return declared.action((...values: unknown[]) => {
      const given = declared.optsWithGlobals();
      for (const [i, argument] of declared.registeredArguments.entries())
        given[argument.name()] = values[i];
      for (const [, { check }] of inputs) check?.(given as never);
      return run(given as Given<Takes>);
    });
  };
}

/** A command whose flags all belong to its subcommands. */
export function group(name: string, help: Help & { readonly commands: Declare[] }): Declare {
  return (parent) => {
    const declared = parent.command(name);
    const [first] = help.commands.map((declare) => declare(declared).name());
    const notes = `\nEach of these has its own flags and help, as in \`weir ${name} ${first} --help\`.`;
    return withHelp(declared, { ...help, notes });
  };
}

/** Puts flags under a heading of their own in the help. */
export function under<const Takes extends Inputs>(heading: string, flags: Takes): Takes {
  const headed = Object.entries(flags).map(([syntax, flag]) => [
    syntax,
    typeof flag === 'string' ? { help: flag, heading } : { ...flag, heading },
  ]);
  return Object.fromEntries(headed) as Takes;
}

function withHelp(declared: Command, help: Help): Command {
  declared.description(help.isDefault ? `${help.summary} (the default)` : help.summary);
  if (help.alias) declared.alias(help.alias);
  if (help.notes) declared.addHelpText('after', help.notes);
  return declared.addHelpText('after', examples(...help.examples));
}

function optionOf(syntax: string, flag: Flag): Option {
  const option = new Option(syntax, flag.help).default(flag.default);
  if (flag.parse) option.argParser(flag.parse as (text: string) => unknown);
  if (flag.choices) option.choices(flag.choices);
  if (flag.heading) option.helpGroup(flag.heading);
  return option.conflicts(flag.conflicts ?? []).makeOptionMandatory(flag.required ?? false);
}
