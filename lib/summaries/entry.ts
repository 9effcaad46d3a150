/** The name under which the ranking benchmark imports `fusedFactOf`. */
export { fusedFactOf as entryOf } from './fused-fact.js';
