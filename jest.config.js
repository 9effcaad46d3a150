/** `npm run test:long` runs these: the soak, upgrades and redeployments, large inputs, the cost estimate and the demo. */
export const LONG = [
  '/test/(soak|released)/',
  '/test/infra/removal',
  '/test/e2e/(limits|types)',
  '/test/lib/run/sizes',
  '/test/cli/commands/(cost|demo|local)',
];

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['/test/browser/', '/test/deploy/', ...LONG],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  globalSetup: '<rootDir>/test/support/build.js',
  testEnvironment: '<rootDir>/test/support/environment.js',
  setupFiles: ['<rootDir>/test/support/setup.ts'],
  testTimeout: 120_000,
  maxWorkers: 2,
};
