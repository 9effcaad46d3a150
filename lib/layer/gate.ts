export { deployedStack } from '../aws/deployed.js';
export { gateStage } from '../pipeline/gate/stage.js';
