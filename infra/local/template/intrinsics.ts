import { WeirError } from '../../../lib/errors.js';

/** Gives the value of a `Ref`, or with an attribute, of an `Fn::GetAtt`. */
export type Lookup = (name: string, attribute?: string) => unknown;

/** Replaces CloudFormation's intrinsic functions, anywhere in `node`, with their values. */
export function evaluate(node: unknown, lookup: Lookup): unknown {
  if (Array.isArray(node)) return node.map((element) => evaluate(element, lookup));
  if (typeof node !== 'object' || node === null) return node;

  const entries = Object.entries(node).map(([key, v]) => [key, evaluate(v, lookup)] as const);
  const isIntrinsic = entries.length === 1 && /^(Ref$|Fn::)/.test(entries[0][0]);
  return isIntrinsic ? apply(...entries[0], lookup) : Object.fromEntries(entries);
}

function apply(intrinsic: string, argument: unknown, lookup: Lookup): unknown {
  switch (intrinsic) {
    case 'Ref':
      return lookup(argument as string);
    case 'Fn::GetAtt':
      return lookup(...(argument as [string, string]));
    case 'Fn::Join': {
      const [separator, parts] = argument as [string, unknown[]];
      return parts.join(separator);
    }
    case 'Fn::Split': {
      const [separator, text] = argument as [string, string];
      return text.split(separator);
    }
    case 'Fn::Select': {
      const [index, list] = argument as [number, unknown[]];
      return list[index];
    }
    case 'Fn::Sub':
      return (argument as string).replace(/\$\{(.+?)\}/g, (_, name: string) =>
        String(lookup(name)),
      );
    default:
      throw new WeirError(`The local stack cannot evaluate ${intrinsic}.`);
  }
}
