export { deployedStack } from '../store/deployed.js';
export { openLake } from '../store/lake/open.js';
export { gateStage } from '../run/gate/stage.js';
