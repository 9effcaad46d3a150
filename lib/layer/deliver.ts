export { deployedStack } from '../store/deployed.js';
export { notificationSender } from '../aws/delivery.js';
export { deliverStage } from '../run/summaries/deliver.js';
