import { queues } from '../names.js';

/** Set on the deliver function: an SNS topic's ARN in this account and region, less its name. */
export const TOPIC_ARN_PREFIX_VARIABLE = 'WEIR_TOPIC_ARN_PREFIX';

/** The queue or topic that a stack makes for a destination with no `arn`. */
export function destinationResource(name: string, destination: string): string {
  return `${queues.prefix(name)}to-${destination}`;
}
