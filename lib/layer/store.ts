export { deployedStack } from '../aws/deployed.js';
export { Notifier } from '../aws/notifier.js';
export { topicOutlet } from '../aws/outlet.js';
export { storeStage } from '../pipeline/store/stage.js';
