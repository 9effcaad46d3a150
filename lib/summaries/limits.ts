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
