export { deployedStack } from '../aws/deployed.js';
export { runExchange } from '../pipeline/exchange/run.js';
