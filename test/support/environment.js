import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/**
 * In jest's sandbox every use of a global passes through an interceptor, which makes numeric code
 * many times slower. Declaring the built-ins as constants of the sandbox goes round it.
 */
export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    runInContext(
      'const { Array, Float64Array, JSON, Map, Math, Number, Object, Set, String } = globalThis;',
      this.context,
    );
    // For cdk.ts.
    this.global.importOutsideSandbox = (specifier) => import(specifier);
  }
}
