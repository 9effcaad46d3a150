import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const makers = require('sparkplug-payload').get('spBv1.0');
const { Payload } = require('sparkplug-payload/lib/sparkplugPayloadProto').org.eclipse.tahu
  .protobuf;

/** A payload from the package of Sparkplug's makers, which gives every metric its type. */
export function sparkplug(timestamp: number, metrics: object[]): Buffer {
  return Buffer.from(makers.encodePayload({ timestamp, metrics }));
}

/** The same without the types, as the specification advises for data. */
export function untyped(timestamp: number, metrics: object[]): Buffer {
  const payload = Payload.decode(sparkplug(timestamp, metrics));
  for (const metric of payload.metrics) delete metric.datatype;
  return Buffer.from(Payload.encode(payload).finish());
}
