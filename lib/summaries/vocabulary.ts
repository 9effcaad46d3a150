import type { SummariesConfig } from '../config/summaries.js';
import type { Fact } from '../model/fact.js';
import { spelling } from '../text.js';
import { memo } from './maps.js';

/** The property under which a stack reports a device as `failing`, and then as `ok`. */
export const HEALTH = 'health';

/** The property under which it names a device's open alarms, and then says `none`. */
export const ALARMS = 'openAlarms';

type VocabularySettings = Pick<SummariesConfig, 'synonyms' | 'singleValued' | 'multiValued'>;

/** Says which properties are the same one, and which have one value at a time. */
export class Vocabulary {
  /** A name that is equal for every spelling and synonym of a property. */
  readonly key: (property: string) => string;
  readonly #single = new Map<string, boolean>();

  constructor({ synonyms, singleValued, multiValued }: VocabularySettings) {
    const canonical = new Map(
      synonyms.flatMap((group) => group.map((name) => [spelling(name), spelling(group[0])])),
    );
    this.key = memo((property) => canonical.get(spelling(property)) ?? spelling(property));
    for (const property of singleValued) this.#single.set(this.key(property), true);
    for (const property of multiValued) this.#single.set(this.key(property), false);
  }

  /** Whether a newer value from the same publisher replaces this fact. */
  isSingleValued({ property, kind }: Pick<Fact, 'property' | 'kind'>): boolean {
    const declared = this.#single.size === 0 ? undefined : this.#single.get(this.key(property));
    return declared ?? kind === 'scalar';
  }
}
