import { readConfigFile } from '../../lib/ingest/config-file.js';
import { parseConfig } from '../../lib/config/config.js';
import type { Teaching } from '../../lib/engine/taught/teach.js';
import { UsageError, WeirError } from '../../lib/errors.js';
import type { FileOptions, Row } from '../../lib/ingest/files/read/index.js';
import { isReading } from '../../lib/model/reading.js';
import { teachModel } from '../../lib/run/teach.js';
import { iso } from '../../lib/time.js';
import { openType, type StackFlags } from '../connect.js';
import { chosenType } from '../device-type.js';
import { openInputFile } from '../input-file.js';
import { checkOutputs, writeText } from '../output-file.js';
import { DEFAULT_PARTITIONS, numbered } from '../partitions.js';
import { print, printJson } from '../terminal.js';
import { formatTeaching } from './report.js';

export interface TeachFlags extends FileOptions, StackFlags {
  readonly out: string;
  readonly from?: number;
  readonly to?: number;
  readonly json?: boolean;
}

export async function runTeach(paths: readonly string[], flags: TeachFlags): Promise<void> {
  const { config } = flags;
  checkOutputs([...paths, ...(config === undefined ? [] : [config])], [flags.out]);
  const teaching = paths.length > 0 ? await fromFiles(paths, flags) : await fromStack(flags);
  const { model, laterFrom, ...rest } = teaching;
  if (model) await writeText(flags.out, `${JSON.stringify(model)}\n`);
  if (flags.json)
    printJson({ written: model && flags.out, laterFrom: laterFrom && iso(laterFrom), ...rest });
  else print(formatTeaching(teaching, flags.out));
}

async function fromStack(flags: TeachFlags): Promise<Teaching> {
  const { client, stack } = await openType(flags);
  return client.teachFromEdits(stack, flags);
}

async function fromFiles(paths: readonly string[], flags: TeachFlags): Promise<Teaching> {
  const { config, type, from = -Infinity, to = Infinity } = flags;
  if (config === undefined && type !== undefined) throw new UsageError('--type needs --config.');
  const given = config === undefined ? undefined : chosenType(readConfigFile(config).config, flags);
  const file = await openInputFile(paths, { ...flags, readsLabels: true }, given);
  let [hasLabels, hasOrder] = [false, false];
  async function* chosen(): AsyncGenerator<Row[]> {
    for await (const batch of file.batches) {
      hasLabels ||= batch.some((row) => isReading(row) && row.labels);
      hasOrder ||= batch.some(({ device, time }) => device !== null && time !== null);
      yield batch.filter(({ time }) => time !== null && time >= from && time < to);
    }
  }
  const setup = given ?? parseConfig(file.configInput('teach', numbered(DEFAULT_PARTITIONS)));
  const teaching = await teachModel(setup, chosen());
  if (!hasLabels)
    throw new WeirError(
      'No column has the flags. Put NAME_quality beside each variable, with 1 for good and 4 for bad.',
    );
  if (!hasOrder)
    throw new WeirError(
      'A value is judged by those around it, so the rows need a time and a device. See --time and --device.',
    );
  return teaching;
}
