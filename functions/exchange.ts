import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { INCIDENT_TOPIC_VARIABLE, type ExchangeEvent } from '../lib/aws/environment.js';
import { bulletinSender, deployedStack, exchangeTypes } from '../lib/layer/exchange.js';
import { LAMBDA_TIMES_OUT, observe } from './support/observe.js';

const stack = deployedStack();
const send = bulletinSender(stack, process.env[INCIDENT_TOPIC_VARIABLE] ?? '');
const observer = observe(stack.config.name);

export const handler: (event: ExchangeEvent | null, context: Context) => Promise<void> =
  middy<ExchangeEvent | null>(LAMBDA_TIMES_OUT)
    .use(observer.middleware)
    .handler((event, context) =>
      exchangeTypes(stack, event?.deviceType, send, observer.invocation(context)),
    );
