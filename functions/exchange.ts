import { bulletinSender } from '../lib/aws/bulletins.js';
import { INCIDENT_TOPIC_VARIABLES, type ExchangeEvent } from '../lib/aws/environment.js';
import { exchangeTypes } from '../lib/run/exchange/run.js';
import { removedForgetter } from '../lib/run/summaries/start-declared.js';
import { deployedStack } from '../lib/store/deployed.js';
import { observed, type Handler } from './support/observe.js';

const stack = deployedStack();
const send = bulletinSender(stack, {
  json: process.env[INCIDENT_TOPIC_VARIABLES.json] ?? '',
  email: process.env[INCIDENT_TOPIC_VARIABLES.email] ?? '',
});
const forgetRemoved = removedForgetter(stack);

export const handler: Handler<ExchangeEvent | null> = observed(
  stack.config.weir.name,
  async (event, invocation) => {
    await forgetRemoved(invocation);
    await exchangeTypes(stack, event?.deviceType, send, invocation);
  },
);
