export { deployedStack } from '../aws/deployed.js';
export { gateByType } from '../pipeline/gate/by-type.js';
