/** One MQTT publication. */
export interface Message {
  readonly payload: Uint8Array;
  readonly topic: string;
  /** In milliseconds since 1970. */
  readonly receivedAt: number;
}
