import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { WeirError } from '../../../lib/errors.js';
import { ACCOUNT, REGION } from '../calls.js';
import { identify, type Identity } from './identities.js';
import { evaluate, type Lookup } from './intrinsics.js';

/** One stack of a cloud assembly, as `cdk synth` writes it. Its name is also its construct's id. */
export interface Assembly {
  readonly directory: string;
  readonly stackName: string;
}

export interface Resource<Properties = Record<string, unknown>> extends Identity {
  /** The logical id, after those of the stacks that it is nested in. */
  readonly id: string;
  readonly type: string;
  /** With every intrinsic function evaluated. */
  readonly properties: Properties;
}

interface Template {
  Resources?: Record<string, { Type: string; Properties?: object }>;
  Outputs?: Record<string, { Value: unknown }>;
}

interface AssetManifest {
  files: Record<string, { source: { path: string } }>;
}

/** A stack and its nested stacks, as CloudFormation would resolve them. */
export class Deployment {
  readonly stackName: string;
  readonly resources: Resource[] = [];
  readonly outputs: Record<string, string>;
  /** As written, by the name of the stack or the id of a nested one. */
  readonly templates = new Map<string, object>();
  readonly createdAt = Date.now();
  private readonly directory: string;
  private readonly assets: AssetManifest['files'];

  /** @param endpoint Where the queues' URLs point. */
  constructor(
    { directory, stackName }: Assembly,
    readonly endpoint: string,
  ) {
    this.directory = directory;
    this.stackName = stackName;
    this.assets = readJson<AssetManifest>(join(directory, `${stackName}.assets.json`)).files;
    this.outputs = this.resolveStack(stackName, join(directory, `${stackName}.template.json`), {});
  }

  ofType<Properties = Record<string, unknown>>(type: string): Resource<Properties>[] {
    return this.resources.filter((resource) => resource.type === type) as Resource<Properties>[];
  }

  /** The properties of every resource of a type. */
  all<Properties = Record<string, unknown>>(type: string): Properties[] {
    return this.ofType<Properties>(type).map(({ properties }) => properties);
  }

  /** The properties of the resource that has this type and this `Ref`. */
  find<Properties = Record<string, unknown>>(type: string, name: string): Properties | undefined {
    return this.ofType<Properties>(type).find(({ ref }) => ref === name)?.properties;
  }

  /** Where the assembly holds the asset that `cdk deploy` would upload to this S3 key or URL. */
  assetPath(key: string): string {
    return resolve(this.directory, this.assets[basename(key).replace(/\.\w+$/, '')].source.path);
  }

  /** Resources are resolved when first referred to, which is an order that CloudFormation allows. */
  private resolveStack(stackId: string, file: string, given: object): Record<string, string> {
    const template = readJson<Template>(file);
    this.templates.set(stackId, template);
    const { Resources = {}, Outputs = {} } = template;
    const values = new Map<string, unknown>([
      ['AWS::AccountId', ACCOUNT],
      ['AWS::Partition', 'aws'],
      ['AWS::Region', REGION],
      ['AWS::URLSuffix', 'localhost'],
      ...Object.entries(given),
    ]);
    const resolved = new Map<string, Resource>();

    const lookup: Lookup = (name, attribute) => {
      if (values.has(name)) return values.get(name);
      if (!(name in Resources)) throw new WeirError(`The local stack cannot resolve ${name}.`);
      let resource = resolved.get(name);
      if (!resource) {
        const { Type, Properties = {} } = Resources[name];
        const properties = evaluate(Properties, lookup) as Record<string, unknown>;
        resource = this.add(`${stackId}/${name}`, Type, properties);
        resolved.set(name, resource);
      }
      if (attribute === undefined) return resource.ref;
      if (attribute in resource.attributes) return resource.attributes[attribute];
      throw new WeirError(`The local stack does not know the ${attribute} of ${resource.type}.`);
    };

    for (const name of Object.keys(Resources)) lookup(name);
    return Object.fromEntries(
      Object.entries(Outputs).map(([name, { Value }]) => [name, String(evaluate(Value, lookup))]),
    );
  }

  private add(id: string, type: string, properties: Record<string, unknown>): Resource {
    const identity =
      type === 'AWS::CloudFormation::Stack'
        ? this.resolveNested(id, properties)
        : identify({ id, type, properties }, this.endpoint);
    const resource = { id, type, properties, ...identity };
    this.resources.push(resource);
    return resource;
  }

  private resolveNested(id: string, properties: Record<string, unknown>): Identity {
    const file = this.assetPath(properties.TemplateURL as string);
    const outputs = Object.entries(this.resolveStack(id, file, properties.Parameters ?? {}));
    return {
      ref: id,
      attributes: Object.fromEntries(outputs.map(([name, value]) => [`Outputs.${name}`, value])),
    };
  }
}

function readJson<Content>(path: string): Content {
  return JSON.parse(readFileSync(path, 'utf8')) as Content;
}
