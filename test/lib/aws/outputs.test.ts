import { readOutputs, writeOutputs } from '../../../lib/aws/outputs.js';
import { allRules } from '../../../lib/aws/rules.js';
import { parseConfig } from '../../../lib/config/config.js';
import { WeirError } from '../../../lib/errors.js';
import { shortHash } from '../../../lib/hash.js';

const resources = {
  stateTable: 'state',
  ledgerTable: 'ledger',
  lakeBucket: 'lake',
  quarantineTable: 'quarantine',
  summariesTable: 'summaries',
  queueUrlPrefix: 'https://sqs.test/1/',
};
const names = (count) => Array.from({ length: count }, (_, i) => `é ${shortHash(String(i))}`);
const config = parseConfig({
  name: 'plant',
  partitions: names(100).map((name, i) => ({ name, topic: `fleet/${i}/+` })),
  variables: Object.fromEntries(names(128).map((name) => [name, { unit: '°C' }])),
});
const written = writeOutputs(config.weir, resources);
const described = (outputs) =>
  Object.entries(outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }));

test("the largest configuration comes back from outputs in any order, among a user's own", () => {
  const outputs = described({ ...written, BucketName: 'mine' }).reverse();
  expect(readOutputs(outputs)).toEqual({ config: config.weir, resources });
  expect(written).toHaveProperty('WeirConfig2');
  expect(Object.values(written).filter((value) => value.length > 1000)).toEqual([]);
});

test('every rule is named, and no name is split between two outputs', () => {
  const listed = Object.entries(written)
    .filter(([key]) => key.startsWith('WeirRules'))
    .flatMap(([, value]) => value.split(' '));
  expect(listed).toEqual(allRules(config.weir).map(({ name }) => name));
});

test.each([
  ['no Weir', { BucketName: 'mine' }, /holds no Weir/],
  ['a later format', { ...written, WeirFormat: '2' }, /newer release/],
  ['a missing table', { ...written, WeirLedgerTable: undefined }, /lacks the output WeirLedger/],
  ['a damaged configuration', { ...written, WeirConfig2: 'AAAA' }, /cannot be read/],
])('a stack with %s is refused in plain words', (_, outputs, message) => {
  expect(() => readOutputs(described(outputs))).toThrow(WeirError);
  expect(() => readOutputs(described(outputs))).toThrow(message);
});
