export { deployedStack } from '../aws/deployed.js';
export { Notifier } from '../aws/notifier.js';
export { topicOutlet } from '../pipeline/outlet.js';
export { storeStage } from '../pipeline/store.js';
