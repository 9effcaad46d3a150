export { deployedStack } from '../store/deployed.js';
export { evacuate } from '../client/evacuate.js';
