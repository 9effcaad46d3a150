import { isList } from '../json/json.js';
import { factsInSample, type RawFact } from '../samples/raw-facts.js';
import type { Sample } from '../samples/sample.js';
import type { Dialect, DialectContext, FinishedReading, ReaderSetup } from './dialect.js';

interface SamplesContext extends DialectContext {
  /** Whether a variable's path starts at this key. An object with such a key is not a wrapper. */
  readonly isVariableKey?: (key: string) => boolean;
}

interface FactsContext extends DialectContext {
  /** The subject of the facts in a document that names no device. */
  readonly publisher: string;
}

/** A set of dialects. Each question goes to the first that can answer it and knows the document. */
export class DialectRegistry {
  /** The `valuePaths` of all the dialects. */
  readonly valuePaths: readonly string[];
  private readonly dialects: readonly Dialect<unknown>[];

  constructor(byName: Readonly<Record<string, Dialect<unknown>>>) {
    this.dialects = Object.values(byName);
    this.valuePaths = this.dialects.flatMap(({ valuePaths = [] }) => valuePaths);
  }

  /** Whether an array is one document, as a SenML pack is, and so must not be split. */
  isPack(document: unknown): boolean {
    return isList(document) && this.recognises(document);
  }

  /** Reads documents that carry finished readings, and gives undefined for any other. */
  readingReader(config: ReaderSetup): (document: unknown) => FinishedReading | undefined {
    const readers = this.dialects.flatMap((dialect) =>
      dialect.readingReader ? [{ dialect, reader: dialect.readingReader(config) }] : [],
    );
    return (document) =>
      readers.find(({ dialect }) => dialect.recognises(document))?.reader.read(document);
  }

  /** The samples in a document, or undefined if no dialect reads it. */
  samples(document: unknown, context: SamplesContext): Sample[] | undefined {
    const records = this.find('records', document)?.records?.(document);
    if (!records || Object.keys(document as object).some((key) => context.isVariableKey?.(key))) {
      return this.samplesInRecord(document, context);
    }
    return records.flatMap((record) =>
      (this.samplesInRecord(record, context) ?? []).map((sample) => ({
        ...sample,
        excerpt: sample.excerpt ?? record,
      })),
    );
  }

  /** The facts in a document, or undefined if no dialect reads it. */
  facts(document: unknown, context: FactsContext): Iterable<RawFact> | undefined {
    if (!this.recognises(document)) return undefined;
    const records = this.find('records', document)?.records?.(document);
    return this.factsInRecords(records ?? [document], context);
  }

  /** A generator, so that no more records are read once the caller has reached its limit on facts. */
  private *factsInRecords(records: readonly unknown[], context: FactsContext): Generator<RawFact> {
    for (const record of records) yield* this.factsInRecord(record, context);
  }

  /** Unless a dialect has facts of its own to give, each value of each sample is one. */
  private factsInRecord(record: unknown, context: FactsContext): RawFact[] {
    for (const dialect of this.dialects) {
      const facts = dialect.facts && dialect.recognises(record) && dialect.facts(record);
      if (facts) return facts;
    }
    const samples = this.samplesInRecord(record, context) ?? [];
    return samples.flatMap((sample) => factsInSample(sample, context.publisher));
  }

  private samplesInRecord(record: unknown, context: DialectContext): Sample[] | undefined {
    return this.find('samples', record)?.samples?.(record, context);
  }

  private recognises(document: unknown): boolean {
    return this.dialects.some((dialect) => dialect.recognises(document));
  }

  private find(method: 'samples' | 'records', document: unknown): Dialect<unknown> | undefined {
    return this.dialects.find((dialect) => method in dialect && dialect.recognises(document));
  }
}
