export { deployedStack } from '../store/deployed.js';
export { secretReader } from '../aws/secrets.js';
export { webhookStage } from '../run/webhooks/stage.js';
