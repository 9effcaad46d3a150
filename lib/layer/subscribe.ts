export { Broker } from '../aws/broker.js';
export { deployedStack } from '../store/deployed.js';
export { declaredStarter } from '../run/summaries/start-declared.js';
export { subscribeStage } from '../run/summaries/subscribe.js';
