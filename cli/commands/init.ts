import { writeFileSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { LIMITS } from '../../lib/limits.js';
import { packagePath } from '../../lib/package.js';
import type { ConfigInput } from '../../lib/config/config.js';
import { isReading, type Reading } from '../../lib/domain/reading.js';
import type { FileOptions, ReadingsFile, Row } from '../../lib/files/read/index.js';
import { addFileOptions, FILES_HELP, openInputFile } from '../input-file.js';
import { configPath, examples, integer } from '../options.js';
import { checkOutputs } from '../output-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';
import { count, note, print, printJson } from '../terminal.js';

interface InitOptions extends FileOptions {
  readonly name?: string;
  readonly partitions?: string[];
  readonly out?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

const CHECKED_ROWS = 100_000;

export function declareInit(program: Command): void {
  const command = program
    .command('init')
    .description('Write a configuration inferred from a sample of readings')
    .argument('<files...>', FILES_HELP)
    .option('--name <name>', "names the stack and its topics (default: from the file's name)")
    .option(
      '--partitions <n or names>',
      `how many, or their names (default: ${DEFAULT_PARTITIONS})`,
      partitionNames,
    )
    .option('--out <path>', 'where to write it, or - for standard output (default: as --config)')
    .option('--force', 'replace a configuration that exists')
    .option('--json', 'print the configuration too, and nothing else');
  addFileOptions(command)
    .addHelpText(
      'after',
      examples(
        'weir init readings.csv',
        'weir init history.xlsx --name plant --partitions 2 --missing=-200',
        'weir init exports/',
      ),
    )
    .action(init);
}

async function init(paths: string[], options: InitOptions, command: Command): Promise<void> {
  const { parseConfig } = await import('../../lib/config/config.js');
  const { DEFAULT_CONFIG_PATH } = await import('../../lib/config-file.js');
  const out = options.out ?? configPath(command) ?? DEFAULT_CONFIG_PATH;

  const file = await openInputFile(paths, { enforce: 'value', ...options });
  if (out !== '-') checkOutputs(file.paths, [out]);
  const rows = await firstRows(file);
  reportUnreadable(rows);
  const inferred = file.configInput(
    options.name ?? nameFrom(paths.length === 1 ? paths[0] : dirname(paths[0])),
    options.partitions ?? numbered(DEFAULT_PARTITIONS),
  );
  const input = {
    ...inferred,
    variables: await withProposedTypes(inferred.variables, file, rows),
    gate: { enforce: options.enforce ?? 'value' },
  };
  try {
    parseConfig(input);
  } catch (error) {
    // What was inferred is valid, so the mistake is in --name or --partitions.
    throw new UsageError(messageOf(error));
  }
  if (out === '-') return print(JSON.stringify(input, null, 2));

  write(out, `${JSON.stringify({ $schema: schemaFrom(out), ...input }, null, 2)}\n`, options.force);
  if (options.json) return printJson(input);
  print(`Wrote ${out}. Add each variable's unit and range there if you know them.`);
  print(`Next: \`weir replay FILE --config ${out}\` to try it, or \`weir local\` to run it.`);
}

async function firstRows({ batches }: ReadingsFile): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const batch of batches) {
    for (const row of batch) rows.push(row);
    if (rows.length >= CHECKED_ROWS) break;
  }
  return rows;
}

/** Shows at once whether the configuration fits its own sample. */
function reportUnreadable(rows: readonly Row[]): void {
  const report = (outcome: string, detailOf: (row: Row) => string | undefined): void => {
    const found = rows.filter(detailOf);
    if (found.length === 0) return;
    note(
      `${count(found.length)} of ${count(rows.length)} rows would ${outcome}, first row ${found[0].row}: ${detailOf(found[0])}.`,
    );
  };
  report('be invalid', (row) => (isReading(row) ? undefined : row.detail));
  report('lose a value that cannot be read', (row) =>
    isReading(row)
      ? row.inputFindings?.find(({ reason }) => reason === 'unreadable')?.detail
      : undefined,
  );
}

async function withProposedTypes(
  inferred: ConfigInput['variables'],
  { variables }: ReadingsFile,
  rows: readonly Row[],
): Promise<ConfigInput['variables']> {
  const { proposeTypes } = await import('../../lib/files/read/index.js');
  const readings = rows.flatMap<Reading>((row) => (isReading(row) ? [row] : []));
  const typed = { ...inferred };
  for (const [name, type] of proposeTypes(variables, readings)) {
    typed[name] = { ...inferred[name], type };
    const meaning = type === 'counter' ? 'a running total' : 'a direction in degrees';
    note(`${name} looks like ${meaning}, so its type is ${type}. Remove the type if it is not.`);
  }
  return typed;
}

function write(path: string, text: string, force = false): void {
  try {
    writeFileSync(path, text, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    throw new WeirError(
      (error as NodeJS.ErrnoException).code === 'EEXIST'
        ? `${path} exists already. Replace it with --force, or write elsewhere with --out.`
        : `${path} cannot be written: ${messageOf(error)}`,
    );
  }
}

function partitionNames(text: string): string[] {
  if (/^\s*-?[\d.]*\s*$/.test(text)) return numbered(integer(1, LIMITS.partitions)(text));
  return text.split(',').map((name) => name.trim());
}

function nameFrom(path: string): string {
  const stem = basename(resolve(path))
    .split('.')[0]
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase();
  const name = stem.replace(/[^a-z\d]+/g, '-').replace(/^[^a-z]+/, '');
  return name.slice(0, 24).replace(/-$/, '') || 'sensors';
}

/** Lets an editor check and complete the file, where Weir is installed in the same project. */
function schemaFrom(out: string): string | undefined {
  const path = relative(dirname(out), packagePath('dist', 'weir.config.schema.json'));
  return path.startsWith(`node_modules${sep}`) ? `./${path.replaceAll(sep, '/')}` : undefined;
}
