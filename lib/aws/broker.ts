import { DescribeEndpointCommand, IoTClient } from '@aws-sdk/client-iot';
import { IoTDataPlaneClient, PublishCommand } from '@aws-sdk/client-iot-data-plane';
import { clientOptions } from './client-options.js';
import type { Services } from './services.js';

/** Publishes to MQTT topics through IoT Core's HTTPS interface. */
export class Broker {
  private client?: Promise<IoTDataPlaneClient>;

  constructor(private readonly stack: Pick<Services, 'aws' | 'config'>) {}

  async publish(topic: string, payload: Uint8Array | string): Promise<void> {
    this.client ??= this.connect().catch((error: unknown) => {
      this.client = undefined;
      throw error;
    });
    await (await this.client).send(new PublishCommand({ topic, payload, qos: 1 }));
  }

  private async connect(): Promise<IoTDataPlaneClient> {
    const options = clientOptions(this.stack.aws);
    // An emulator serves every service at the one endpoint that it was named by.
    if (options.endpoint ?? process.env.AWS_ENDPOINT_URL) return new IoTDataPlaneClient(options);

    const describe = new DescribeEndpointCommand({ endpointType: 'iot:Data-ATS' });
    const host =
      this.stack.config.weir.deployment.iotEndpoint ??
      (await new IoTClient(options).send(describe)).endpointAddress;
    return new IoTDataPlaneClient({ ...options, endpoint: `https://${host}` });
  }
}
