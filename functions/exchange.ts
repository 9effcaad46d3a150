import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { deployedStack, runExchange } from '../lib/layer/exchange.js';
import { observe } from './support/observe.js';

const stack = deployedStack();
const observer = observe(stack.config.name);

export const handler: (event: unknown, context: Context) => Promise<void> = middy()
  .use(observer.middleware)
  .handler((_event, context) => runExchange(stack, observer.invocation(context)));
