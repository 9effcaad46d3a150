export { deployedStack } from '../store/deployed.js';
export { openLake } from '../store/lake/open.js';
export { sealLake } from '../run/seal.js';
