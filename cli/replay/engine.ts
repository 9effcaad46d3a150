export { Replay, type Decision } from '../../lib/ams/index.js';
