export type FeedInput = {
  /**
   * Where readings are published. A level may be `{type}`, `{partition}`, `{device}`, a tag's name
   * in braces, or `{variable}`, which gives each value a message of its own.
   * @default - `weir/<name>/clean/{type}/{device}`
   */
  topic?: string;
};
