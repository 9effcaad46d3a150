import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type DeleteObjectRequest as ObjectName,
  type ListObjectVersionsOutput,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import type { WeirConfig } from '../config/config.js';
import { CONFLICT, retryOnConflict } from '../retry.js';
import { MissingObjectError, type ByteRange, type Objects } from './objects.js';
import { clientOptions, type AwsOptions } from './client-options.js';

const DELETES_AT_ONCE = 16;

/** A Parquet file of several megabytes may have to cross an operator's slow line. */
const REQUEST_TIMEOUT_MS = 120_000;

/** The objects of the lake's bucket that are beneath the Weir's own folder. */
export class Bucket implements Objects {
  private readonly client: S3Client;
  private readonly name: string;
  private readonly root: string;

  constructor(
    { aws, config, lakeBucket }: { aws: AwsOptions; config: WeirConfig; lakeBucket: string },
    requestTimeout = REQUEST_TIMEOUT_MS,
  ) {
    this.name = lakeBucket;
    this.root = `${config.name}/`;
    const options = clientOptions(aws);
    this.client = new S3Client({
      ...options,
      requestHandler: { ...options.requestHandler, requestTimeout },
      // A bucket's name does not say its region, so one in another region cannot be refused at synth.
      followRegionRedirects: true,
      // An emulator has no host name for each bucket.
      forcePathStyle: Boolean(aws.endpoint ?? process.env.AWS_ENDPOINT_URL),
    });
  }

  async put(path: string, bytes: Uint8Array): Promise<void> {
    await this.client.send(new PutObjectCommand({ ...this.at(path), Body: bytes }));
  }

  async putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
    return (await this.putIfUnchanged(path, bytes, undefined)) !== undefined;
  }

  /** @param tag Undefined for an object that must not exist. @returns The new tag, or undefined if it had changed. */
  putIfUnchanged(
    path: string,
    bytes: Uint8Array,
    tag: string | undefined,
  ): Promise<string | undefined> {
    const condition = tag === undefined ? { IfNoneMatch: '*' } : { IfMatch: tag };
    const input = { ...this.at(path), Body: bytes, ...condition };
    return retryOnConflict({ failure: `Others kept writing ${path}. Try again.` }, async () => {
      try {
        return (await this.client.send(new PutObjectCommand(input))).ETag ?? '';
      } catch (error) {
        const name = error instanceof Error && error.name;
        if (name === 'PreconditionFailed') return undefined;
        // S3 says this while a rival's put is under way, which may yet fail.
        if (name === 'ConditionalRequestConflict') return CONFLICT;
        throw error;
      }
    });
  }

  /** A tag names one version of an object. */
  async getTagged(
    path: string,
    range?: ByteRange,
  ): Promise<{ bytes: Uint8Array; tag: string } | undefined> {
    const Range = range && `bytes=${range[0]}-${range[1] - 1}`;
    try {
      const { Body, ETag = '' } = await this.client.send(
        new GetObjectCommand({ ...this.at(path), Range }),
      );
      return { bytes: (await Body?.transformToByteArray()) ?? new Uint8Array(), tag: ETag };
    } catch (error) {
      if (error instanceof Error && error.name === 'NoSuchKey') return undefined;
      throw error;
    }
  }

  async get(path: string, range?: ByteRange): Promise<Uint8Array> {
    const found = await this.getTagged(path, range);
    if (!found) throw new MissingObjectError(path);
    return found.bytes;
  }

  remove(paths: readonly string[]): Promise<void> {
    return this.deleteAll(paths.map((path) => this.at(path)));
  }

  async *list(folder: string): AsyncGenerator<string> {
    const input = { Bucket: this.name, Prefix: this.root + folder };
    for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, input)) {
      for (const { Key = '' } of Contents) yield Key.slice(this.root.length);
    }
  }

  /** Delete markers stay. They hold no data, and without one an older version would come back. */
  async purge(folder: string): Promise<void> {
    const input = { Bucket: this.name, Prefix: this.root + folder };
    const older: ObjectName[] = [];
    let next: object | undefined = {};
    while (next) {
      const page: ListObjectVersionsOutput = await this.client.send(
        new ListObjectVersionsCommand({ ...input, ...next }),
      );
      for (const { Key, VersionId, IsLatest } of page.Versions ?? []) {
        if (IsLatest === false) older.push({ Bucket: this.name, Key, VersionId });
      }
      const { NextKeyMarker: KeyMarker, NextVersionIdMarker: VersionIdMarker } = page;
      next = page.IsTruncated ? { KeyMarker, VersionIdMarker } : undefined;
    }
    await this.deleteAll(older);
  }

  private async deleteAll(names: readonly ObjectName[]): Promise<void> {
    await pMap(names, (name) => this.client.send(new DeleteObjectCommand(name)), {
      concurrency: DELETES_AT_ONCE,
    });
  }

  private at(path: string): ObjectName {
    return { Bucket: this.name, Key: this.root + path };
  }
}
