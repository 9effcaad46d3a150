import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import type { SealEvent } from '../lib/aws/environment.js';
import { deployedStack, openLake, sealLake } from '../lib/layer/lake.js';
import { LAMBDA_TIMES_OUT, observe } from './support/observe.js';

const stack = deployedStack();
const observer = observe(stack.config.name);
const lakes = await Promise.all(
  stack.config.deviceTypes.map(({ type }) => openLake(stack.ofType(type))),
);

export const handler: (event: SealEvent | null, context: Context) => Promise<void> =
  middy<SealEvent | null>(LAMBDA_TIMES_OUT)
    .use(observer.middleware)
    .handler(async (event, context) => {
      const wanted = lakes.filter(
        ({ config }) => config.type === (event?.deviceType ?? config.type),
      );
      for (const lake of wanted) await sealLake(lake, observer.invocation(context));
    });
