/**
 * `npx tsx test/released/record-verdicts.ts BUILD` records that build's verdicts on every input.
 * With an input's name after BUILD it prints them in full instead, to compare two builds by `diff`.
 */
import { buildFromArguments, record } from './recording.js';
import { digest, JUDGES } from './verdicts.js';

const lib = await buildFromArguments().load('lib/index.js');
const input = process.argv[3];

if (input) {
  for (const verdict of JUDGES[input](lib)) console.log(JSON.stringify(verdict));
} else {
  const digests = Object.keys(JUDGES).map((name) => [name, digest(name, JUDGES[name](lib))]);
  record('verdicts', Object.fromEntries(digests));
}
