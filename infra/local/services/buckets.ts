import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { refusal, xml, type Call, type Reply } from '../calls.js';

export interface ObjectInput {
  readonly Bucket: string;
  /** Empty in a listing. */
  readonly Key: string;
  readonly Body?: Buffer;
  readonly Range?: string;
  readonly IfNoneMatch?: string;
  readonly IfMatch?: string;
  readonly Prefix?: string;
  readonly After?: string;
}

const PAGE_KEYS = 1000;
/** An object that is being written. No bucket's name starts with a dot. */
const PARTIAL = /^\.[0-9a-f-]{36}$/;
const ACTIONS: Record<string, string | undefined> = {
  GET: 'GetObject',
  PUT: 'PutObject',
  DELETE: 'DeleteObject',
};

/** Reads a path-style request. */
export function parseS3(request: IncomingMessage, Body: Buffer): Omit<Call<ObjectInput>, 'caller'> {
  const { method = '', url = '', headers } = request;
  const [path, search] = url.split('?');
  const [, Bucket, ...rest] = decodeURIComponent(path).split('/');
  const [Key, query] = [rest.join('/'), new URLSearchParams(search)];
  const call = (action: string, more: object): Omit<Call<ObjectInput>, 'caller'> => ({
    service: 's3',
    action,
    input: { Bucket, Key, ...more },
  });
  if (method === 'GET' && query.get('list-type') === '2') {
    return call('ListObjectsV2', {
      Prefix: query.get('prefix') ?? '',
      After: query.get('continuation-token') ?? query.get('start-after') ?? undefined,
    });
  }
  if (method === 'GET' && query.has('versions'))
    return call('ListObjectVersions', { Prefix: query.get('prefix') ?? '' });
  const action = ACTIONS[method];
  const isPlain = [...query.keys()].every((name) => name === 'x-id');
  if (!action || !Key || !isPlain || headers['content-encoding']?.includes('aws-chunked')) {
    throw new Error('The local stack does not emulate this call to S3');
  }
  return call(
    action,
    method === 'PUT'
      ? { Body, IfNoneMatch: headers['if-none-match'], IfMatch: headers['if-match'] }
      : { Range: headers.range },
  );
}

/**
 * The few calls to S3 that the lake makes, on plain files. They outlast a crash, which fauxqs's
 * objects would not, and any Parquet reader can open them. Every bucket exists, and none is versioned.
 */
export class Buckets {
  /** Each object's ETag, once one has been asked for. A hash would mean reading the whole file again. */
  private readonly tags = new Map<string, string>();

  /** Clears away what a killed process was in the middle of writing. */
  constructor(private readonly folder: string) {
    const names = existsSync(folder) ? readdirSync(folder) : [];
    for (const name of names) if (PARTIAL.test(name)) rmSync(join(folder, name));
  }

  answer({ action, input }: Call<ObjectInput>): Reply {
    const { Bucket, Key, Body, Range, IfNoneMatch, IfMatch, Prefix = '' } = input;
    const name = `${Bucket}/${Key || `${Prefix}*`}`;
    if (!isPlainPath(name)) {
      return refusal('s3', 'InvalidArgument', 'The local stack cannot keep that key as a file');
    }
    if (action === 'ListObjectsV2') return this.list(input);
    if (action === 'DeleteObject') return this.remove(name);
    if (action === 'ListObjectVersions') return { status: 200, body: '<ListVersionsResult/>' };

    const path = join(this.folder, name);
    if (Body) {
      const tag = (IfMatch ?? IfNoneMatch) && isFile(path) ? this.tagOf(name) : undefined;
      if (tag !== IfMatch)
        return refusal('s3', 'PreconditionFailed', 'The condition does not hold.', 412);
      this.write(name, Body);
      return { status: 200, body: '', tag: this.tagOf(name) };
    }
    if (!isFile(path)) return refusal('s3', 'NoSuchKey', 'The specified key does not exist.', 404);
    const [first, last] = Range?.match(/\d+/g)?.map(Number) ?? [0, Infinity];
    const body = readFileSync(path).subarray(first, last + 1);
    return Range ? { status: 206, body } : { status: 200, body, tag: this.tagOf(name) };
  }

  private tagOf(name: string): string {
    const tag = this.tags.get(name) ?? `"${randomUUID()}"`;
    this.tags.set(name, tag);
    return tag;
  }

  /** An object appears whole or not at all. */
  private write(name: string, bytes: Buffer): void {
    const [path, partial] = [join(this.folder, name), join(this.folder, `.${randomUUID()}`)];
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(partial, bytes);
    renameSync(partial, path);
    this.tags.delete(name);
  }

  /** S3 has no empty folders. */
  private remove(name: string): Reply {
    if (isFile(join(this.folder, name))) {
      rmSync(join(this.folder, name));
      this.tags.delete(name);
      for (let parent = dirname(name); parent !== '.'; parent = dirname(parent)) {
        if (readdirSync(join(this.folder, parent)).length > 0) break;
        rmdirSync(join(this.folder, parent));
      }
    }
    return { status: 204, body: '' };
  }

  private list({ Bucket, Prefix = '', After = '' }: ObjectInput): Reply {
    const root = join(this.folder, Bucket);
    const walk = (folder: string): string[] =>
      readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) =>
        entry.isDirectory() ? walk(`${folder}${entry.name}/`) : folder + entry.name,
      );
    const start = Prefix.slice(0, Prefix.lastIndexOf('/') + 1);
    const all = existsSync(join(root, start)) ? walk(start) : [];
    const keys = all.filter((key) => key.startsWith(Prefix) && key > After).sort();
    const entries = keys
      .slice(0, PAGE_KEYS)
      .map((Key) => xml({ Contents: { Key, Size: String(statSync(join(root, Key)).size) } }));
    const IsTruncated = keys.length > PAGE_KEYS;
    const next = IsTruncated ? xml({ NextContinuationToken: keys[PAGE_KEYS - 1] }) : '';
    const content = xml({ IsTruncated: String(IsTruncated) }) + next + entries.join('');
    return { status: 200, body: `<ListBucketResult>${content}</ListBucketResult>` };
  }
}

/** Whether a name stays inside the folder, on any system. */
function isPlainPath(name: string): boolean {
  return name.split('/').every((part) => !/^\.{0,2}$|[\\:\0]/.test(part));
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
