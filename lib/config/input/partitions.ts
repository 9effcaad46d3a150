export type PartitionInput = {
  /** Up to 64 letters and digits, with spaces, dots, hyphens or underscores between them. */
  name: string;
  /**
   * The fleet's own topic filter, such as `tele/+/SENSOR`. It is heard as well as Weir's.
   * @default - none
   */
  topic?: string;
  /**
   * The level of that topic, from 1, that names the device.
   * @default - the last wildcard
   */
  deviceLevel?: number;
  /**
   * `false` leaves the partition out of routing. Its inbox still takes readings.
   * @default true
   */
  available?: boolean;
};
