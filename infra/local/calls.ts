import { WeirError } from '../../lib/errors.js';

export { nameIn } from '../../lib/names.js';

export const ACCOUNT = '000000000000';
export const REGION = 'us-east-1';

export function queueUrl(endpoint: string, name: string): string {
  return `${endpoint}/${ACCOUNT}/${name}`;
}

export function lowerFirst(name: string): string {
  return name.charAt(0).toLowerCase() + name.slice(1);
}

export type Service =
  | 'dynamodb'
  | 'sqs'
  | 'sns'
  | 'iot'
  | 's3'
  | 'cloudformation'
  | 'lambda'
  | 'events'
  | 'monitoring'
  | 'secretsmanager'
  | 'ssm';

export interface Caller {
  /** A mapping calls SQS for its function; the operator is anyone outside the stack. */
  readonly type: 'function' | 'mapping' | 'rule' | 'operator';
  /** A rule's name, or a function's handler, such as `gate`. */
  readonly name: string;
  /** The ARN of the role that AWS would check the call against. */
  readonly role?: string;
  /** Ends a function's sandbox at once, as a crash would. */
  readonly kill?: () => void;
}

export const OPERATOR: Caller = { type: 'operator', name: 'operator' };

/** One request to an AWS API. */
export interface Call<Input = object> {
  readonly service: Service;
  readonly action: string;
  /** As on the wire: JSON with binary in base64, or the form fields of SNS and CloudFormation. */
  readonly input: Input;
  readonly caller: Caller;
}

export interface Reply<Body = object | string> {
  readonly status: number;
  /** JSON as an object, XML as text, or an object of S3's as a Buffer. */
  readonly body: Body;
  /** The ETag of an object of S3's. */
  readonly tag?: string;
}

export type Dispatch = (call: Call) => Promise<Reply>;

/** Sees every call, and may change it, answer it itself, or pass it to `next`. */
export type Interceptor = (call: Call, next: Dispatch) => Promise<Reply>;

/** An error in the form that the service's SDK client reads. */
export function refusal(service: Service, code: string, message: string, status = 400): Reply {
  const error = { Error: { Code: code, Message: message } };
  if (service === 's3') return { status, body: xml(error) };
  const isXml = service === 'sns' || service === 'cloudformation';
  return { status, body: isXml ? xml({ ErrorResponse: error }) : { __type: code, message } };
}

export type Xml = string | Xml[] | { [element: string]: Xml };

/** The query protocol's XML, in which a list is a run of `member` elements. */
export function xml(node: Xml): string {
  if (typeof node === 'string') return node.replace(/[<>&\r]/g, (c) => `&#${c.charCodeAt(0)};`);
  if (Array.isArray(node)) return node.map((member) => xml({ member })).join('');
  return Object.entries(node)
    .map(([element, content]) => `<${element}>${xml(content)}</${element}>`)
    .join('');
}

export type Client = <Output = object>(action: string, input: object) => Promise<Output>;

/** Calls one service as `caller`, and throws unless it succeeds. */
export function client(dispatch: Dispatch, service: Service, caller = OPERATOR): Client {
  return async <Output>(action: string, input: object) => {
    const { status, body } = await dispatch({ service, action, input, caller });
    if (status === 200) return body as Output;
    throw new WeirError(`${service}:${action} failed: ${JSON.stringify(body)}`);
  };
}
