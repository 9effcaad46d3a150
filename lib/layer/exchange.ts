export { bulletinSender } from '../aws/bulletins.js';
export { deployedStack } from '../store/deployed.js';
export { exchangeTypes } from '../run/exchange/run.js';
export { removedForgetter } from '../run/summaries/start-declared.js';
