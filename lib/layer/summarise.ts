export { deployedStack } from '../store/deployed.js';
export { summariseStage } from '../run/summaries/summarise.js';
