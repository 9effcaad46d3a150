import * as lib from '../../lib/index.js';
import { recorded } from './recording.js';
import { digest, JUDGES } from './verdicts.js';

const released = recorded('verdicts');

// To see the verdicts behind a digest that differs, use record-verdicts.ts.
test.each(Object.keys(JUDGES))('the released verdicts are still given: %s', (input) => {
  expect(digest(input, JUDGES[input](lib))).toEqual(released[input]);
});
