import { isList } from '../json/json.js';
import { Problem } from '../problem.js';
import { factsInSample, type RawFact } from '../samples/raw-facts.js';
import type { Sample } from '../samples/sample.js';
import type { Dialect, DialectContext } from './dialect.js';

interface FactsContext extends DialectContext {
  /** The subject of the facts in a document that names no device. */
  readonly publisher: string;
}

type Question = 'samples' | 'records' | 'facts';
type Answer<Q extends Question> = ReturnType<NonNullable<Dialect[Q]>>;

const UNKNOWN_RECORD: Sample = {
  root: {},
  fields: new Map(),
  problem: new Problem('malformed', 'the record is not in the format that payload.format names'),
};

/** A list of dialects. Each question goes to the first that can answer it and knows the document. */
export class DialectRegistry {
  /** The `valuePaths` of all the dialects. */
  readonly valuePaths: readonly string[];

  constructor(private readonly dialects: readonly Dialect<unknown>[]) {
    this.valuePaths = dialects.flatMap(({ valuePaths = [] }) => valuePaths);
  }

  /** Whether an array is one document, as a SenML pack is, and so must not be split. */
  isPack(document: unknown): boolean {
    return isList(document) && this.recognises(document);
  }

  /**
   * The samples in a document, or undefined if no dialect reads it. Housekeeping is left out, unless
   * it has a variable's key.
   */
  samples(document: unknown, context: DialectContext): Sample[] | undefined {
    const { isVariableKey = () => false } = context;
    return this.everySample(document, context)?.filter(
      ({ isHousekeeping, root, fields }) =>
        !isHousekeeping || [...Object.keys(root as object), ...fields.keys()].some(isVariableKey),
    );
  }

  /** Like `samples`, with all the housekeeping. */
  everySample(document: unknown, context: DialectContext): Sample[] | undefined {
    const records = this.ask('records', document, context);
    if (!records) return this.ask('samples', document, context);
    // V8 is several times slower to spread an object and then add keys to it.
    return records.flatMap(({ json, device, excerpt, isPart }) =>
      (this.ask('samples', json, context) ?? [UNKNOWN_RECORD]).map((sample) =>
        Object.assign({}, sample, {
          device: device ?? sample.device,
          series: device === undefined ? sample.series : undefined,
          isPart: isPart ?? sample.isPart,
          excerpt: sample.excerpt ?? excerpt ?? json,
        }),
      ),
    );
  }

  /** The facts in a document, or undefined if no dialect reads it. */
  facts(document: unknown, context: FactsContext): Iterable<RawFact> | undefined {
    return this.recognises(document) ? this.factsIn(document, context) : undefined;
  }

  /** A generator, so that no more records are read once the caller has reached its limit on facts. */
  private *factsIn(document: unknown, context: FactsContext): Generator<RawFact> {
    for (const { json } of this.ask('records', document, context) ?? [{ json: document }]) {
      // Unless a dialect has facts of its own to give, each value of each sample is one.
      const facts = this.ask('facts', json, context);
      const samples = facts ? [] : (this.ask('samples', json, context) ?? []);
      yield* facts ?? samples.flatMap((sample) => factsInSample(sample, context.publisher));
    }
  }

  private ask<Q extends Question>(question: Q, json: unknown, context: DialectContext): Answer<Q> {
    for (const dialect of this.dialects) {
      const answer =
        dialect[question] && dialect.recognises(json) && dialect[question](json, context);
      if (answer) return answer as Answer<Q>;
    }
    return undefined as Answer<Q>;
  }

  private recognises(document: unknown): boolean {
    return this.dialects.some((dialect) => dialect.recognises(document));
  }
}
