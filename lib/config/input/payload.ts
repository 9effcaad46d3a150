export type PayloadInput = {
  /**
   * The path of the device's name. `false` always takes it from the topic.
   * @default - `device`, else the topic
   */
  device?: string | false;
  /**
   * The path of the reading's time. `false` always takes the time received.
   * @default - `time` or `timestamp`, else the time received
   */
  time?: string | false;
  /**
   * The path of the reading's own id, by which a resend is recognised. `false` ignores it.
   * @default - `id`
   */
  id?: string | false;
  /**
   * The zone of times that name none, such as `Europe/Berlin`.
   * @default - UTC
   */
  timeZone?: string;
  /**
   * Whether the day or the month comes first in a date such as 03/04/2024.
   * @default - none
   */
  dateOrder?: 'dmy' | 'mdy';
};
