/** Weir's own limits on what it is given. Each is well above real use. */
export const LIMITS = {
  /** Each has a schedule, and the exchange function's policy of 20 KB must admit them all. */
  deviceTypes: 32,
  /** Of all device types together. */
  partitions: 100,
  variables: 128,
  /** IoT Core refuses a larger publication, so no device can send one. */
  payloadBytes: 128 * 1024,
  readingsPerMessage: 1000,
  /** A device's name, a reading's id, or a nominal value. */
  nameLength: 256,
  /** At the top level, and again in each device type. */
  rules: 100,
  /** Characters in one expression, and its levels of operators and brackets. */
  expressionLength: 1000,
  expressionDepth: 32,
  /** Tags that a configuration names. */
  tags: 16,
  /** The fleet's own topic filters for one partition. Each is an IoT rule. */
  topicsPerPartition: 8,
  /** IoT Core refuses a longer topic or filter. */
  topicBytes: 256,
  /** Characters in a user's decoder, bundled. It travels in the stack's 200 outputs. */
  decoderLength: 100_000,
  /** For one message. A usual decoder takes under a millisecond. */
  decoderMilliseconds: 500,
  decoderMegabytes: 64,
} as const;

export const SUMMARY_LIMITS = {
  k: 1000,
  windowSize: 100_000,
  /** In seconds: the longest that SQS delays a message, so one timer serves a window. */
  maxWait: 900,
  /** A stack closes a window whose facts reach this size, so its summary fits one publication. */
  windowBytes: 100 * 1024,
  subscriptionsPerSubscriber: 100,
  /** As JSON. A subscriber's subscriptions share one table item. */
  subscriptionBytes: 2048,
  /** With the longest name and id, a subscriber's topic stays within IoT Core's 256 bytes. */
  subscriberBytes: 128,
} as const;
