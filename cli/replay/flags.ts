import { InvalidArgumentError } from 'commander';
import { LIMITS } from '../../lib/limits.js';
import type { Given } from '../command.js';
import { TYPE } from '../device-type.js';
import { FILE_FLAGS, FILES_HELP } from '../input-file.js';
import { integer } from '../options.js';
import { DEFAULT_PARTITIONS } from '../partitions.js';
import { OUTPUT_FLAGS } from '../readings-output.js';

export const REPLAY_FLAGS = {
  '<files...>': FILES_HELP,
  '--partitions <n>': {
    help: `how many partitions (default: ${DEFAULT_PARTITIONS})`,
    parse: integer(1, LIMITS.partitions),
  },
  '--warmup <rows>': {
    help: 'readings to fit the first partitions to (default: 1000, or all of a shorter file)',
    parse: integer(10, 100_000),
  },
  '--exchange-every <rows>': {
    help: 'readings between exchanges (default: 50)',
    parse: integer(1),
  },
  '--reject-rate <rate>': {
    help: 'the share of good readings to reject (default: 0.01, or 1%)',
    parse: rate,
  },
  '--profile <name>': {
    help: 'how the gate learns (default: adaptive)',
    choices: ['adaptive', 'frozen', 'paper'],
  },
  '--enforce <unit>': {
    help: 'withhold only bad values, or reject any reading with a finding (default: value)',
    choices: ['value', 'reading'],
  },
  '--observe-only': 'accept every readable row, and flag those that would be rejected',
  '--model <path>': 'judge with what `weir teach` wrote, too',
  '--seed <n>': { help: 'seeds every random choice (default: 1)', parse: integer(0) },
  '-o, --out <path>': 'write the cleaned readings as `weir export` would; - prints them',
  ...OUTPUT_FLAGS,
  '--decisions <path>': "write each row's verdict as JSON Lines, in the input's order",
  '--incidents <path>':
    'write the faults of devices and sensors as JSON Lines, each in its final state, oldest first',
  '--report <path>': 'write a report as one HTML file',
  '--json': 'print the outcome as JSON',
  ...TYPE,
  ...FILE_FLAGS,
} as const;

export type ReplayFlags = Given<typeof REPLAY_FLAGS>;

function rate(text: string): number {
  // As an exponent, 1.1% is exactly 0.011, which a division by 100 would miss.
  const value = Number(text.replace(/\s*%$/, 'e-2'));
  if (value > 0 && value <= 0.25) return value;
  throw new InvalidArgumentError('Give a share above 0 and at most 0.25, such as 0.01 or 1%.');
}
