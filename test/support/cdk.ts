/**
 * CDK and the built construct, which a test process loads once. In jest's sandbox each test file
 * would load them again, which takes longer than most tests do.
 */
import type * as Cdk from 'aws-cdk-lib';
import type * as StackModule from '../../infra/stack.js';
import type * as WeirModule from '../../infra/weir.js';

const load = globalThis.importOutsideSandbox ?? ((specifier: string) => import(specifier));
const built = (file: string) => load(new URL(`../../dist/infra/${file}`, import.meta.url).href);

const { createRequire } = await load('node:module');
export const requireOutside = createRequire(import.meta.url);
export const cdk: typeof Cdk = requireOutside('aws-cdk-lib');
export const { synthesize, WeirStack }: typeof StackModule = await built('stack.js');
export const { Weir }: typeof WeirModule = await built('weir.js');
export const { Queue } = cdk.aws_sqs;
