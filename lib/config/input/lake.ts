export type LakeInput = {
  /**
   * The name of a bucket of your own, in the stack's region.
   * @default - the stack makes one
   */
  bucket?: string;
  /**
   * Minutes between seals, at which stored readings appear in the lake, up to 60.
   * @default 5
   */
  flushMinutes?: number;
  /**
   * `true` writes nothing to the readings table, which is cheaper. Exports then read the lake.
   * @default false
   */
  only?: boolean;
};
