export { Broker } from '../aws/broker.js';
export { deployedStack } from '../aws/deployed.js';
export { subscribeStage } from '../pipeline/summaries/subscribe.js';
