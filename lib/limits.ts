/** Weir's own limits on what it is given. Each is well above real use. */
export const LIMITS = {
  partitions: 100,
  variables: 128,
  /** IoT Core refuses a larger publication, so no device can send one. */
  payloadBytes: 128 * 1024,
  readingsPerMessage: 1000,
  /** A device's name, a reading's id, or a nominal value. */
  nameLength: 256,
  /** Tags on one reading. */
  tags: 16,
} as const;
