export { parseConfig, type Config, type ConfigInput } from './lib/config/config.js';
export { ConfigError, WeirError } from './lib/errors.js';
export type { Reading, Value, Verdict } from './lib/reading.js';
