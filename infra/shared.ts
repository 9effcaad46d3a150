import { Duration, Fn, RemovalPolicy } from 'aws-cdk-lib';
import { Role, type IRole } from 'aws-cdk-lib/aws-iam';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Resources } from '../lib/aws/environment.js';
import { SQS } from '../lib/aws/service-limits.js';
import type { WeirConfig } from '../lib/config/config.js';
import { queues } from '../lib/names.js';
import { Alarms, ownService } from './alarms.js';
import { Bundles } from './bundles.js';
import { EncryptedQueue } from './encryption.js';
import { Lake } from './lake.js';
import type { OwnStorage } from './own-storage.js';
import { Tables } from './tables.js';

/** What every function, queue and rule of one Weir is built on. */
export interface Shared {
  readonly config: WeirConfig;
  readonly tables: Tables;
  readonly lake: Lake;
  readonly resources: Resources;
  readonly bundles: Bundles;
  readonly logGroup: LogGroup;
  readonly deadLetters: Queue;
  readonly alarms: Alarms;
  /** Absent if `deployment.iotRules` is off. */
  readonly ruleRole?: IRole;
}

export function createShared(scope: Construct, config: WeirConfig, storage: OwnStorage): Shared {
  const tables = new Tables(scope, 'Tables');
  const lake = new Lake(scope, 'Lake', config, storage);
  const deadLettersName = queues.shared(config.name, 'dead-letters');
  const deadLetters = new EncryptedQueue(scope, 'DeadLetters', {
    queueName: deadLettersName,
    // A dead letter keeps its first enqueue time, so this must outlast every other queue.
    retentionPeriod: Duration.days(SQS.maxRetentionDays),
  });
  return {
    config,
    tables,
    lake,
    deadLetters,
    resources: {
      stateTable: tables.state.tableName,
      ledgerTable: tables.ledger.tableName,
      quarantineTable: tables.quarantine.tableName,
      summariesTable: tables.summaries.tableName,
      lakeBucket: lake.bucket.bucketName,
      // Cut from a real URL, so that it is right on an emulator too.
      queueUrlPrefix: Fn.select(0, Fn.split(deadLettersName, deadLetters.queueUrl)),
    },
    bundles: new Bundles(scope, 'Bundles', config),
    logGroup: new LogGroup(scope, 'Logs', {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    }),
    alarms: new Alarms(scope, 'Alarms', config, deadLetters),
    ruleRole: config.deployment.iotRules
      ? new Role(scope, 'RuleRole', { assumedBy: ownService(scope, 'iot') })
      : undefined,
  };
}
