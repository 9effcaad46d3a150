import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { Config } from '../config/config.js';
import type { Resources } from './environment.js';
import { Queues } from './queues.js';
import { Table } from './table.js';

/** How to reach AWS. Whatever is left out comes from the usual profile and environment. */
export interface AwsOptions {
  readonly region?: string;
  readonly endpoint?: string;
  readonly profile?: string;
  readonly credentials?: { accessKeyId: string; secretAccessKey: string };
}

/** A running Weir, as its functions and its operators see it. */
export interface Stack {
  readonly config: Config;
  readonly aws: AwsOptions;
  readonly queues: Queues;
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
  return {
    config,
    aws,
    queues: new Queues(sqs, resources.queueUrlPrefix),
    tables: {
      state: new Table(dynamo, resources.stateTable),
      ledger: new Table(dynamo, resources.ledgerTable),
      readings: new Table(dynamo, resources.readingsTable),
      quarantine: new Table(dynamo, resources.quarantineTable),
      summaries: new Table(dynamo, resources.summariesTable),
    },
  };
}
