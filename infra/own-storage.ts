import { Token } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { FleetInput } from '../lib/config/config.js';

/** The fields of `weir.config.json`, where the lake's bucket and key may be the app's own constructs. */
export type FleetProps = Omit<FleetInput, 'lake'> & {
  /** Where readings are stored. */
  lake?: Omit<NonNullable<FleetInput['lake']>, 'bucket' | 'key'> & {
    /** A bucket of your own, or its name. Default: the stack makes one. */
    bucket?: IBucket | string;
    /** The KMS key that encrypts that bucket, or its ARN. Default: the bucket's `encryptionKey`. */
    key?: IKey | string;
  };
};

/** Either may be a token. */
export interface OwnStorage {
  readonly bucketName?: string;
  readonly keyArn?: string;
}

/** A configuration is plain data, so whatever is known only at deployment is taken out of it. */
export function withoutReferences(props: FleetProps): { input: FleetInput; storage: OwnStorage } {
  if (typeof props?.lake !== 'object' || !props.lake)
    return { input: props as FleetInput, storage: {} };
  const { bucket, key: given, ...rest } = props.lake;
  const key = given ?? (bucket as IBucket | undefined)?.encryptionKey;
  const bucketName = (bucket as IBucket | undefined)?.bucketName ?? (bucket as string | undefined);
  const keyArn = (key as IKey | undefined)?.keyArn ?? (key as string | undefined);
  const plain = (text?: string): string | undefined =>
    Token.isUnresolved(text) ? undefined : text;
  return {
    input: { ...props, lake: { ...rest, bucket: plain(bucketName), key: plain(keyArn) } },
    storage: { bucketName, keyArn },
  };
}
