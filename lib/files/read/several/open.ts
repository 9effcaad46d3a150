import { isReading } from '../../../domain/reading.js';
import { count } from '../../../domain/wording.js';
import { WeirError } from '../../../errors.js';
import { variablesOf } from '../columns/bindings.js';
import { openFile, type FileContext, type OpenFile, type Source } from '../file.js';
import { list } from '../notes.js';
import type { ReadOptions } from '../options.js';
import type { Row } from '../readings-file.js';
import { EmptyFileError } from '../table/table.js';
import { TimeSorter } from '../times/time-sorter.js';
import { joinRows, type FileRow } from './join.js';
import { nameLoggers, type LoggerFile } from './loggers.js';
import { allVariables } from './variables.js';

/** What a first look at a file found, and the options under which it can be read. */
interface Survey extends Pick<OpenFile, 'input' | 'payload' | 'style'> {
  readonly path: string;
  readonly options: ReadOptions;
}

/**
 * Reads several files as one, in order of time. Each has its own format and columns. Only one is open
 * at a time: first to find its variables, and then again for its rows.
 */
export async function openSeveral(paths: readonly string[], context: FileContext): Promise<Source> {
  const { config, notify } = context;
  const surveys = await surveyAll(paths, context);
  const input = config ? surveys[0].input : allVariables(surveys.map(({ input }) => input));
  const variables = config?.variables ?? variablesOf(input);
  notify(`${count(surveys.length)} files are read as one, in order of time.`);
  const sorter = new TimeSorter<FileRow>();
  return {
    variables,
    input,
    payload: surveys[0].payload,
    batches: inOrder(surveys, { ...context, shared: variables }, sorter),
    progress: () => sorter.progress(),
  };
}

/** One day's file may not show whether 03/04 is in March, so one that fails is tried in the others' style. */
async function surveyAll(paths: readonly string[], context: FileContext): Promise<Survey[]> {
  const surveys = new Map<string, Survey>();
  async function survey(path: string, options: ReadOptions): Promise<void> {
    const file = await openFile(path, { ...context, options });
    file.close();
    const { input, payload, style } = file;
    surveys.set(path, { path, options, input, payload, style });
  }

  const options = { ...context.options, isOneOfSeveral: true };
  const [empty, failed]: string[][] = [[], []];
  for (const path of paths) {
    await survey(path, options).catch((error: unknown) => {
      if (!(error instanceof WeirError)) throw error;
      (error instanceof EmptyFileError ? empty : failed).push(path);
    });
  }
  const styles = [...surveys.values()].map(({ style }) => style);
  const dateOrder = options.dateOrder ?? agreed(styles.map(({ dateOrder }) => dateOrder));
  const decimal = options.decimal ?? agreed(styles.map(({ decimal }) => decimal));
  for (const path of failed) await survey(path, { ...options, dateOrder, decimal });

  if (surveys.size === 0) throw new WeirError(`None of the files has data rows: ${list(empty)}.`);
  if (empty.length > 0) context.notify(`Without data rows, and left out: ${list(empty)}.`);
  return paths.flatMap((path) => surveys.get(path) ?? []);
}

function agreed<T>(answers: readonly (T | undefined)[]): T | undefined {
  const given = new Set(answers.filter((answer) => answer !== undefined));
  return given.size === 1 ? [...given][0] : undefined;
}

async function* inOrder(
  surveys: readonly Survey[],
  context: FileContext,
  sorter: TimeSorter<FileRow>,
): AsyncGenerator<Row[]> {
  try {
    const loggers: LoggerFile[] = [];
    for (const { path, options } of surveys) {
      const file = await openFile(path, { ...context, options });
      const span = await addRows(path, file, sorter);
      if (file.isLogger) loggers.push(span);
    }
    const devices = nameLoggers(loggers);
    if (devices.size > 0) {
      context.notify(`Devices, named after their files: ${list([...new Set(devices.values())])}.`);
    }

    let number = 0;
    for await (const groups of sorter.groups()) {
      for (const { path, row } of groups.flat()) {
        if (devices.has(path)) Object.assign(row, { device: devices.get(path) });
      }
      yield groups.flatMap(joinRows).map((row) => Object.assign(row, { row: ++number }));
    }
  } finally {
    sorter.close();
  }
}

async function addRows(
  path: string,
  { batches }: OpenFile,
  sorter: TimeSorter<FileRow>,
): Promise<LoggerFile> {
  let from: number | null = null;
  let to: number | null = null;
  for await (const batch of batches) {
    for (const row of batch) {
      from ??= row.time;
      to = row.time ?? to;
      // Rows are numbered anew, so a bad one says where it is to be found.
      const located = isReading(row)
        ? row
        : { ...row, detail: `${row.detail} (${path}, row ${row.row})` };
      sorter.add(row.time, { path, row: located });
    }
  }
  return { path, from: from ?? 0, to: to ?? 0 };
}
