import config, { LONG } from './jest.config.js';

export default {
  ...config,
  testMatch: undefined,
  testRegex: LONG.map((start) => `${start}.*\\.test\\.ts$`),
  testPathIgnorePatterns: [],
};
