export { Broker } from '../aws/broker.js';
export { deployedStack } from '../store/deployed.js';
export { Notifier } from '../aws/notifier.js';
export { topicOutlet } from '../aws/outlet.js';
export { allOutlets, feedOutlet } from '../run/feed/outlet.js';
export { storeStage } from '../run/store.js';
