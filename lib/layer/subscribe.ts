export { Broker } from '../aws/broker.js';
export { deployedStack } from '../aws/deployed.js';
export { declaredStarter } from '../pipeline/summaries/start-declared.js';
export { subscribeStage } from '../pipeline/summaries/subscribe.js';
