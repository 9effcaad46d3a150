import { PublishCommand, SNSClient, type MessageAttributeValue } from '@aws-sdk/client-sns';
import { messageJson } from '../formats/encodings.js';
import { clientOptions, type AwsOptions } from './client-options.js';

/** A subscription's filter matches an attribute if it matches any of its names. */
export type Attributes = Record<string, readonly string[]>;

/** Publishes to SNS topics. */
export class Notifier {
  private readonly client: SNSClient;

  constructor(aws: AwsOptions) {
    this.client = new SNSClient(clientOptions(aws));
  }

  /** @param body Anything but text is sent as JSON. */
  async publish(
    topicArn: string,
    body: object | string,
    attributes: Attributes,
    subject?: string,
  ): Promise<void> {
    const given = Object.entries(attributes).filter(([, names]) => names.length > 0);
    await this.client.send(
      new PublishCommand({
        TopicArn: topicArn,
        Subject: subject,
        // SNS refuses half a surrogate pair, which a device's name can have.
        Message: typeof body === 'string' ? Buffer.from(body).toString() : messageJson(body),
        MessageAttributes: Object.fromEntries(given.map(([key, names]) => [key, valueOf(names)])),
      }),
    );
  }
}

function valueOf(names: readonly string[]): MessageAttributeValue {
  return names.length === 1
    ? { DataType: 'String', StringValue: names[0] }
    : { DataType: 'String.Array', StringValue: messageJson(names) };
}
