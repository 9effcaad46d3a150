/** Limits on the form of payloads and files. Each is well above real use. */
export const INPUT_LIMITS = {
  /** Levels of JSON objects and arrays. */
  nesting: 32,
  /** Characters in the path to a nested value. */
  pathLength: 512,
  /** Characters in the names and values of all of one reading's tags. */
  tagsLength: 8192,
  factsPerMessage: 1000,
  /** Characters in a fact's subject or property. */
  factNameLength: 1024,
  /** Characters in a fact's value. */
  factValueLength: 4096,
  /** Characters in a line of a file. A JSON array is streamed, so it may be one line of any length. */
  lineLength: 4 * 1024 * 1024,
  /** Characters in one value of a JSON document: an element of its array, or else all of it. */
  recordLength: 64 * 1024 * 1024,
  /** Columns in a file, whether they are read or not. */
  columns: 4096,
} as const;
