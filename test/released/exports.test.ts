/** That these can still be called as they were is for the compiler to check, on program.ts. */
import { readFileSync } from 'node:fs';
import * as lib from '../../lib/index.js';
import { missingFrom } from './recording.js';

const FUNCTIONS = [
  ...['parseConfig', 'exchange', 'fit', 'newHistory', 'decodeFacts', 'readingsDecoder', 'received'],
  ...['connect', 'quarantined', 'readings', 'release', 'status'],
  ...['listSubscriptions', 'subscribe', 'unsubscribe'],
];

const CLASSES = {
  ConfigError: [],
  WeirError: [],
  Gate: ['judge', 'route', 'thresholdAt', 'learner'],
  Replay: ['push', 'finish', 'snapshot'],
  SummaryEngine: ['publish', 'closeDue', 'closeAll'],
};

test('weir-iot/lib has every released function', () => {
  expect(FUNCTIONS.filter((name) => typeof lib[name] !== 'function')).toEqual([]);
});

test.each(Object.entries(CLASSES))('%s has every released method', (name, methods) => {
  const { prototype } = lib[name];
  expect(methods.filter((method) => !(method in prototype))).toEqual([]);
});

test('the package has every released entry point', () => {
  const { name, bin, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect([name, bin.weir]).toEqual(['weir-iot', 'bin/weir.js']);
  const released = ['.', './lib', './weir.config.schema.json', './package.json'];
  expect(missingFrom(Object.keys(exports), released)).toEqual([]);
});
