import type { JsonObject } from '../json/json.js';
import type { RawFact } from '../samples/raw-facts.js';
import type { Sample } from '../samples/sample.js';

/**
 * One way in which senders lay out their data, such as SenML or a device shadow.
 *
 * A dialect is given a document: a parsed message, one element of a batch, or one record of a file.
 * Most need only `recognises` and `samples`, which serve readings, facts and files alike. No method
 * throws. What looks wrong is passed on as it was sent, and is refused where values are read.
 */
export interface Dialect<Document = JsonObject> {
  /** Whether a document is in this dialect. An array that is recognised is not split as a batch. */
  recognises(document: unknown): document is Document;

  /** What the document reports: one sample for each device and time. Undefined leaves it to the next. */
  samples?(document: Document, context: DialectContext): Sample[] | undefined;

  /** For a wrapper: the records inside it, each of which is read by another dialect. */
  records?(document: Document, context: DialectContext): Enclosed[] | undefined;

  /**
   * For a dialect whose facts say more than its samples can, such as a time for each value.
   * Undefined leaves the document to the other dialects.
   */
  facts?(document: Document): RawFact[] | undefined;

  /** The paths under which a document has its values. A configured path may start with one. */
  readonly valuePaths?: readonly string[];
}

/** What a dialect may need to know besides the document. */
export interface DialectContext {
  /** When the message arrived, in milliseconds since 1970. Relative times count from it. */
  readonly receivedAt: number;
  /** Whether a variable's path starts at this key. */
  readonly isVariableKey?: (key: string) => boolean;
}

/** One record of a wrapper. */
export interface Enclosed {
  readonly json: JsonObject;
  /** The device, if the wrapper says whose record it is. */
  readonly device?: string;
  /** It is made of the wrapper's own fields, and is dropped if it holds no value. */
  readonly isPart?: boolean;
  /** What the quarantine keeps, if `json` alone would not be read the same way again. */
  readonly excerpt?: JsonObject;
}
