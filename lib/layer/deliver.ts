export { deployedStack } from '../aws/deployed.js';
export { courier } from '../pipeline/summaries/courier.js';
export { deliverStage } from '../pipeline/summaries/deliver.js';
