/** How Weir's queues and topics protect their messages: encrypted at rest, and reached only over TLS. */
import { Validations } from 'aws-cdk-lib';
import { Alias } from 'aws-cdk-lib/aws-kms';
import { Topic, type TopicProps } from 'aws-cdk-lib/aws-sns';
import { Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';

export class EncryptedQueue extends Queue {
  /** @param reason Tells cdk-nag why the queue has no dead-letter queue, if it has none. */
  constructor(scope: Construct, id: string, props: QueueProps, reason?: string) {
    super(scope, id, { ...props, encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true });
    if (reason) Validations.of(this).acknowledge({ id: 'AwsSolutions-SQS3', reason });
  }
}

export class EncryptedTopic extends Topic {
  constructor(scope: Construct, id: string, props: TopicProps = {}) {
    // This key's own policy admits the account's publishers, so no function needs a grant on it.
    const masterKey = Alias.fromAliasName(scope, `KeyOf${id}`, 'alias/aws/sns');
    super(scope, id, { ...props, masterKey, enforceSSL: true });
  }
}
