import config from './jest.config.js';

/** Tests that start a stack or synthesize one. CI runs them only on the functions' version of Node. */
const SLOW = [
  '/test/(e2e|soak|infra|formats)/',
  '/test/cli/commands/(cost|demo|local|send)\\.',
  '/test/cli/console/server\\.',
  '/test/released/(upgrade|template)\\.',
];

export default { ...config, testPathIgnorePatterns: [...config.testPathIgnorePatterns, ...SLOW] };
