import { formatOutcome } from '../../cli/outcome.js';
import { print, progress } from '../../cli/terminal.js';
import { parseConfig } from '../../lib/config/config.js';
import { Tally } from '../../lib/model/tally/tally.js';

const { jest } = import.meta;

test('one of a thing is in the singular', () => {
  const tally = new Tally(parseConfig({ name: 'plant', partitions: 1, variables: { level: {} } }));
  expect(formatOutcome({ ...tally.outcome(), rows: 1 })).toMatch(/^1 reading: /);
});

test('slow work shows its progress on a terminal, and a result takes that line away', () => {
  const written: unknown[] = [];
  const { isTTY } = process.stderr;
  const clock = jest.spyOn(Date, 'now');
  for (const stream of [process.stdout, process.stderr])
    jest.spyOn(stream, 'write').mockImplementation((text) => written.push(text) > 0);
  process.stderr.isTTY = true;
  try {
    for (const now of [0, 100, 300]) {
      clock.mockReturnValue(now);
      progress(`${now} rows`);
    }
    print('Done.');
    print('Nothing is left.');
  } finally {
    process.stderr.isTTY = isTTY;
    jest.restoreAllMocks();
  }
  expect(written).toEqual(['\r\u001b[K300 rows', '\r\u001b[K', 'Done.\n', 'Nothing is left.\n']);
});
