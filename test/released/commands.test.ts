import { BIN } from '../support/cli.js';
import { missingFrom, recorded } from './recording.js';
import { commandLines } from './surface.js';

test('every released command, flag and choice remains', async () => {
  expect(missingFrom(await commandLines(BIN), recorded('commands'))).toEqual([]);
});
