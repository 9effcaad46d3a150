export { deployedStack } from '../store/deployed.js';
export { sortStage } from '../run/sort/stage.js';
