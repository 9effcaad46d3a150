import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SETTLE_VARIABLE } from '../../../lib/aws/environment.js';
import { shortHash } from '../../../lib/hash.js';
import { REGION } from '../calls.js';
import type { Deployment, Resource } from '../template/deployment.js';
import type { RuntimeSetup } from './runtime.js';

interface FunctionProperties {
  Code: { S3Key: string };
  Handler: string;
  Role: string;
  Layers?: string[];
  Environment?: { Variables: Record<string, string> };
  MemorySize?: number;
  Timeout?: number;
}

export interface FunctionDefinition extends RuntimeSetup {
  /** What it does, such as `gate`. Every partition's gate has the same name. */
  readonly name: string;
  readonly role: string;
  readonly memoryMegabytes: number;
  readonly timeoutSeconds: number;
  readonly environment: Readonly<Record<string, string>>;
}

/** The deployment's functions, with their code and layers laid out under `folder`. */
export function defineFunctions(
  deployment: Deployment,
  folder: string,
  settleSeconds: number,
): FunctionDefinition[] {
  return deployment.ofType<FunctionProperties>('AWS::Lambda::Function').map((resource) => {
    const { Handler, Role, Environment, MemorySize = 128, Timeout = 3 } = resource.properties;
    const [file, handler] = Handler.split('.');
    const code = install(deployment, resource, folder);
    return {
      name: file,
      arn: resource.attributes.Arn as string,
      role: Role,
      module: pathToFileURL(join(code, `${file}.mjs`)).href,
      handler,
      memoryMegabytes: MemorySize,
      timeoutSeconds: Timeout,
      environment: {
        ...Environment?.Variables,
        [SETTLE_VARIABLE]: String(settleSeconds),
        AWS_ENDPOINT_URL: deployment.endpoint,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(MemorySize),
        AWS_LAMBDA_FUNCTION_NAME: resource.ref,
        AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
        AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
        AWS_REGION: REGION,
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
        LAMBDA_TASK_ROOT: code,
        // As in Lambda, none of the user's own AWS settings apply.
        AWS_CONFIG_FILE: join(folder, 'none'),
        AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
      },
    };
  });
}

/**
 * Lambda finds a layer's packages through NODE_PATH, which plain Node ignores for ES modules.
 * So the code goes in a folder beneath the layers' `node_modules`.
 */
function install(
  deployment: Deployment,
  { properties: { Code, Layers = [] } }: Resource<FunctionProperties>,
  folder: string,
): string {
  const root = join(folder, shortHash([Code.S3Key, ...Layers].join()));
  const code = join(root, 'nodejs', 'task');
  if (existsSync(code)) return code;

  const layers = deployment.ofType<{ Content: { S3Key: string } }>('AWS::Lambda::LayerVersion');
  for (const { properties } of layers.filter(({ ref }) => Layers.includes(ref))) {
    cpSync(deployment.assetPath(properties.Content.S3Key), root, { recursive: true });
  }
  cpSync(deployment.assetPath(Code.S3Key), code, { recursive: true });
  return code;
}
