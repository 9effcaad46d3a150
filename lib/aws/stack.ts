import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Config } from '../config/config.js';
import type { Services } from '../storage/interfaces.js';
import type { Resources } from './environment.js';
import { FeedTable } from './feed.js';
import { LedgerTable } from './ledger.js';
import { DeltaTable, HeldTable } from './pending.js';
import { QuarantineTable } from './quarantine.js';
import { Queues } from './queues.js';
import { ReadingsTable } from './readings.js';
import { RegistryTable } from './registry.js';
import { SnapshotTable } from './snapshots.js';
import { Table } from './table.js';
import { WindowTable } from './windows.js';

/** How to reach AWS. Whatever is left out comes from the usual profile and environment. */
export interface AwsOptions {
  readonly region?: string;
  readonly endpoint?: string;
  readonly profile?: string;
  readonly credentials?: { accessKeyId: string; secretAccessKey: string };
}

/**
 * A running Weir: the pipeline's `Services` on AWS, with the further reads that an operator needs.
 */
export interface Stack extends Services {
  readonly aws: AwsOptions;
  readonly queues: Queues;
  readonly ledgers: LedgerTable;
  readonly snapshots: SnapshotTable;
  readonly deltas: DeltaTable;
  readonly held: HeldTable;
  readonly blocks: ReadingsTable;
  readonly quarantine: QuarantineTable;
  readonly feeds: FeedTable;
  /** The raw tables beneath those. */
  readonly tables: Record<'state' | 'ledger' | 'readings' | 'quarantine' | 'summaries', Table>;
}

/** The SDK waits for ever by default, which would spend a function's whole timeout on one call. */
export function clientOptions(aws: AwsOptions): AwsOptions & {
  maxAttempts: number;
  requestHandler: object;
} {
  return {
    ...aws,
    maxAttempts: 4,
    requestHandler: {
      connectionTimeout: 5000,
      requestTimeout: 10_000,
      throwOnRequestTimeout: true,
    },
  };
}

export function openStack(config: Config, resources: Resources, aws: AwsOptions = {}): Stack {
  const dynamo = new DynamoDBClient(clientOptions(aws));
  // Without this the SDK would call a queue URL's host, not the endpoint that it was given.
  const sqs = new SQSClient({ ...clientOptions(aws), useQueueUrlAsEndpoint: false });
  const tables = {
    state: new Table(dynamo, resources.stateTable),
    ledger: new Table(dynamo, resources.ledgerTable),
    readings: new Table(dynamo, resources.readingsTable),
    quarantine: new Table(dynamo, resources.quarantineTable),
    summaries: new Table(dynamo, resources.summariesTable),
  };
  return {
    config,
    aws,
    tables,
    queues: new Queues(sqs, resources.queueUrlPrefix),
    ledgers: new LedgerTable(tables.ledger),
    snapshots: new SnapshotTable(tables.state),
    deltas: new DeltaTable(tables.state),
    held: new HeldTable(tables.state),
    blocks: new ReadingsTable(tables.readings, config.retention.readingsDays),
    quarantine: new QuarantineTable(tables.quarantine, config.retention.quarantineDays),
    registry: new RegistryTable(tables.summaries),
    windows: new WindowTable(tables.summaries),
    feeds: new FeedTable(tables.summaries),
  };
}
