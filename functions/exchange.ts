import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { deployedStack, runExchange } from '../lib/layer/exchange.js';
import { LAMBDA_TIMES_OUT, observe } from './support/observe.js';

const stack = deployedStack();
const observer = observe(stack.config.name);

export const handler: (event: unknown, context: Context) => Promise<void> = middy(LAMBDA_TIMES_OUT)
  .use(observer.middleware)
  .handler((_event, context) => runExchange(stack, observer.invocation(context)));
