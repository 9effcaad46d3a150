import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { configOf, typeNames } from '../config/by-type.js';
import type { WeirConfig } from '../config/config.js';
import { typePrefix } from '../formats/keys.js';
import { inheritance } from './migration/earlier-devices.js';
import { Devices } from './shards/devices.js';
import { Shards } from './shards/shards.js';
import { AnnotationTable } from '../aws/annotations.js';
import { BirthTable } from '../aws/births.js';
import type { Bucket } from '../aws/bucket.js';
import { clientOptions, type AwsOptions } from '../aws/client-options.js';
import { DeltaTable } from '../aws/deltas.js';
import { DirectoryTable } from '../aws/directory.js';
import type { Resources } from '../aws/environment.js';
import { FeedTable } from '../aws/feed.js';
import { healthTables } from '../aws/health.js';
import { PayloadTable } from '../aws/payloads.js';
import { Queues } from '../aws/queues.js';
import { RegistryTable } from '../aws/registry.js';
import type { Services } from '../aws/services.js';
import { SnapshotTable } from '../aws/snapshots.js';
import { Table } from '../aws/table.js';
import { WindowTable } from '../aws/windows.js';

/** A running Weir. It is a view of one device type, `config.type`. */
export interface Stack extends Services {
  readonly shards: Shards;
  readonly devices: Devices;
  /** The same stack as another of its device types sees it. @throws UsageError if it has none such. */
  ofType(type: string): Stack;
}

/** A view of each of a stack's device types. */
export function typeStacks(stack: Stack): Stack[] {
  return typeNames(stack.config.weir).map((type) => viewOf(stack, { type }));
}

/** The view of the device type that a caller names, or else `stack` itself. */
export function viewOf(stack: Stack, { type }: { readonly type?: string }): Stack {
  return type === undefined || type === stack.config.type ? stack : stack.ofType(type);
}

/** The view of the device type that a caller names, or else of each. */
export function viewsOf(stack: Stack, filter: { readonly type?: string }): Stack[] {
  return filter.type === undefined ? typeStacks(stack) : [viewOf(stack, filter)];
}

/**
 * Gives the view of the first device type.
 *
 * @param objectTimeout For one call to S3, in milliseconds.
 */
export function openStack(
  weir: WeirConfig,
  resources: Resources,
  aws: AwsOptions = {},
  objectTimeout?: number,
): Stack {
  const dynamo = new DynamoDBClient(clientOptions(aws));
  // Without this the SDK would call a queue URL's host, not the endpoint that it was given.
  const sqs = new SQSClient({ ...clientOptions(aws), useQueueUrlAsEndpoint: false });
  const tables = {
    state: new Table(dynamo, resources.stateTable),
    ledger: new Table(dynamo, resources.ledgerTable),
    quarantine: new Table(dynamo, resources.quarantineTable),
    summaries: new Table(dynamo, resources.summariesTable),
  };
  const { lakeBucket } = resources;
  let bucket: Promise<Bucket> | undefined;
  const common = {
    aws,
    tables,
    lakeBucket,
    objects: () =>
      (bucket ??= import('../aws/bucket.js').then(
        ({ Bucket }) => new Bucket({ aws, config: weir, lakeBucket }, objectTimeout),
      )),
    queues: new Queues(sqs, resources.queueUrlPrefix),
    registry: new RegistryTable(tables.summaries),
    windows: new WindowTable(tables.summaries),
    feeds: new FeedTable(tables.summaries),
    annotations: new AnnotationTable(tables.state),
  };

  const views = new Map<string, Stack>();

  function ofType(type: string): Stack {
    const view = views.get(type) ?? openView(type);
    views.set(type, view);
    return view;
  }

  function openView(type: string): Stack {
    const prefix = typePrefix(type);
    const [state, ledger] = [tables.state.under(prefix), tables.ledger.under(prefix)];
    const own = {
      ...common,
      ofType,
      config: configOf(weir, type),
      snapshots: new SnapshotTable(state),
      deltas: new DeltaTable(state),
      births: new BirthTable(state),
      health: healthTables(tables.state, state),
      payloads: new PayloadTable(tables.quarantine.under(prefix), weir.retention.quarantineDays),
    };
    const shards = new Shards({ ...own, directory: new DirectoryTable(ledger) });
    return { ...own, shards, devices: new Devices(own.config, shards, inheritance(ledger)) };
  }
  return ofType(weir.deviceTypes[0].type);
}
