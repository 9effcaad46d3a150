import type { VariableInput } from '../../../../config/schema.js';
import { count } from '../../../../model/wording.js';
import { WeirError } from '../../../../errors.js';
import { refuseMany } from '../columns/infer.js';
import { openFile, type OpenFile, type Source } from '../file.js';
import { list } from '../notes.js';
import type { Context, FileOptions } from '../options.js';
import type { Row } from '../rows.js';
import { inOrder } from '../sorting.js';
import { looseName } from '../table/column-names.js';
import { EmptyFileError } from '../table/table.js';
import { nameLoggers } from './loggers.js';

/** What a first pass over a file found, and the options under which it can be read. */
type Look = Omit<OpenFile, 'read' | 'progress' | 'close'> & { path: string; options: FileOptions };

/** Where files disagree the first of these wins: a day of nothing but `ERR` makes no sensor nominal. */
const TYPES = [undefined, 'nominal', 'binary'];

/**
 * Reads several files as one, in order of time. Each has its own format and columns. Only one is open
 * at a time: first to find its variables, and then again for its rows.
 */
export async function openSeveral(paths: readonly string[], outer: Context): Promise<Source> {
  const context = { ...outer, isOneOfSeveral: true };
  const { options, config, notify } = context;
  const found = new Map<string, Look>();
  async function look(path: string, options: FileOptions): Promise<void> {
    const { close, input, payload, decimal, logger } = await openFile(path, {
      ...context,
      options,
    });
    close();
    found.set(path, { path, options, input, payload, decimal, logger });
  }
  function agreed<T>(answerOf: (look: Look) => T): T | undefined {
    const answers = new Set([...found.values()].map(answerOf).filter(Boolean));
    return answers.size === 1 ? [...answers][0] : undefined;
  }

  const [empty, failed]: string[][] = [[], []];
  for (const path of paths) {
    await look(path, options).catch((error: unknown) => {
      (error instanceof EmptyFileError ? empty : failed).push(path);
    });
  }
  // One day's file may not show whether 03/04 is in March, so it is tried in the others' style.
  const dateOrder = options.dateOrder ?? agreed(({ payload }) => payload.dateOrder);
  const decimal = options.decimal ?? agreed(({ decimal }) => decimal);
  for (const path of failed) await look(path, { ...options, dateOrder, decimal });
  if (found.size === 0) throw new WeirError(`None of the files has data rows: ${list(empty)}.`);
  if (empty.length > 0) notify(`Without data rows, and left out: ${list(empty)}.`);

  const looks = paths.flatMap((path) => found.get(path) ?? []);
  const input = config ? looks[0].input : allVariables(looks);
  const devices = nameLoggers(
    looks.flatMap(({ logger }) => logger ?? []),
    options.devices,
  );
  const names = list([...new Set(devices.values())]);
  notify(`${count(looks.length)} files are read as one, in order of time.`);
  if (names) notify(`Devices, named after their files: ${names}.`);
  async function* rowsOf({ path, options }: Look): AsyncGenerator<Row[]> {
    yield* (await openFile(path, { ...context, options }, input)).read(devices.get(path));
  }
  const { payload } = looks[0];
  return { input, payload, ...inOrder(looks.map((look) => [look.path, rowsOf(look)])) };
}

/** The variables of all the files. One that is spelt in several ways keeps its first name and unit. */
function allVariables(looks: readonly Look[]): Source['input'] {
  const all = new Map<string, VariableInput>();
  for (const { input } of looks) {
    for (const [name, variable] of Object.entries(input)) {
      const alike = (names: Iterable<string>): string[] =>
        [...names].filter((other) => looseName(other) === looseName(name));
      const twins = all.has(name) || alike(Object.keys(input)).length > 1 ? [] : alike(all.keys());
      const known = twins.length === 1 ? twins[0] : name;
      const first = all.get(known) ?? variable;
      const rank = TYPES.indexOf(first.type) - TYPES.indexOf(variable.type);
      all.set(known, rank === 0 ? { ...variable, ...first } : rank < 0 ? first : variable);
    }
    refuseMany('The files have', all.size);
  }
  return Object.fromEntries(all);
}
