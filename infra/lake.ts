import { Duration, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { CfnWorkGroup } from 'aws-cdk-lib/aws-athena';
import { CfnDatabase, CfnTable } from 'aws-cdk-lib/aws-glue';
import { Key } from 'aws-cdk-lib/aws-kms';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { typeConfigs, typeNames } from '../lib/config/by-type.js';
import type { WeirConfig } from '../lib/config/config.js';
import { slug } from '../lib/names.js';
import { plainNames } from '../lib/store/lake/columns.js';
import { glueTable } from './glue-table.js';
import type { OwnStorage } from './own-storage.js';

/** Athena's results are copies of readings, which an erasure does not reach. */
const RESULTS_KEPT = Duration.days(7);

/** The bucket that readings are stored in, and what Athena needs to read them. */
export class Lake extends Construct {
  /** Everything of this Weir's is in the folder that has its name. */
  readonly bucket: IBucket;
  /** The function that writes the tables. The Weir adds it, once it has all that the function needs. */
  seal!: LambdaFunction;
  /** The name of both the Glue database and the Athena workgroup. */
  readonly databaseName: string;
  /** Of the bucket's KMS key, if it has one. */
  readonly keyArn?: string;
  private readonly root: string;

  constructor(
    scope: Construct,
    id: string,
    config: WeirConfig,
    { bucketName, keyArn }: OwnStorage,
  ) {
    super(scope, id);
    const { name, lake } = config;
    this.root = `${name}/`;
    this.databaseName = `weir_${name.toLowerCase().replaceAll('-', '_')}`;
    this.keyArn = keyArn;
    this.bucket = bucketName ? Bucket.fromBucketName(this, 'Bucket', bucketName) : this.addBucket();
    if (lake.athena) this.addCatalog(config, bucketName !== undefined);
  }

  private addBucket(): Bucket {
    // Not versioned: old versions would keep every replaced file, and every erased device.
    const bucket = new Bucket(this, 'Bucket', {
      ...(this.keyArn
        ? { encryptionKey: Key.fromKeyArn(this, 'Key', this.keyArn), bucketKeyEnabled: true }
        : { encryption: BucketEncryption.S3_MANAGED }),
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
      lifecycleRules: [{ prefix: `${this.root}athena/`, expiration: RESULTS_KEPT }],
    });
    Validations.of(bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason: 'Access logs need a second bucket. To have them, name your own in lake.bucket.',
    });
    return bucket;
  }

  private addCatalog(config: WeirConfig, isOwnBucket: boolean): void {
    const { databaseName, keyArn } = this;
    // The user's bucket may refuse any encryption but its own default.
    const withoutKey = isOwnBucket ? undefined : { encryptionOption: 'SSE_S3' };
    const catalogId = Stack.of(this).account;
    const location = `s3://${this.bucket.bucketName}/${this.root}`;
    const database = new CfnDatabase(this, 'Database', {
      catalogId,
      databaseInput: { name: databaseName },
    });
    const tableName = plainNames(typeNames(config));
    for (const own of typeConfigs(config)) {
      const tableInput = glueTable(own, tableName(own.type), location);
      const table = new CfnTable(this, `Table-${slug(own.type)}`, {
        catalogId,
        databaseName,
        tableInput,
      });
      table.node.addDependency(database);
    }
    new CfnWorkGroup(this, 'WorkGroup', {
      name: databaseName,
      recursiveDeleteOption: true,
      workGroupConfiguration: {
        enforceWorkGroupConfiguration: true,
        // Only this version reads Delta Lake.
        engineVersion: { selectedEngineVersion: 'Athena engine version 3' },
        resultConfiguration: {
          outputLocation: `${location}athena/`,
          encryptionConfiguration: keyArn
            ? { encryptionOption: 'SSE_KMS', kmsKey: keyArn }
            : withoutKey,
        },
      },
    });
  }
}
