import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { messageJson } from '../formats/encodings.js';
import { clientOptions, type AwsOptions } from './client-options.js';

/** Publishes JSON to SNS topics. */
export class Notifier {
  private readonly client: SNSClient;

  constructor(aws: AwsOptions) {
    this.client = new SNSClient(clientOptions(aws));
  }

  async publish(
    topicArn: string,
    body: object,
    attributes: Record<string, string> = {},
  ): Promise<void> {
    const typed = Object.entries(attributes).map(
      ([name, StringValue]) => [name, { DataType: 'String', StringValue }] as const,
    );
    await this.client.send(
      new PublishCommand({
        TopicArn: topicArn,
        Message: messageJson(body),
        MessageAttributes: typed.length > 0 ? Object.fromEntries(typed) : undefined,
      }),
    );
  }
}
