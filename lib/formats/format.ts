import { WeirError } from '../errors.js';

/** How one version of a record is stored: as parsed JSON, parsed MessagePack, or bytes. */
interface Reader<T, Stored = unknown> {
  /** Checks what was stored, and throws anything at all if it is not of this version's shape. */
  read(stored: unknown): T;
  /** Only the latest version needs this. */
  write?(value: T): Stored;
}

export interface Codec<T, Stored = unknown> extends Reader<T, Stored> {
  write(value: T): Stored;
}

/** A version after the first also says what a record of the version before it becomes. */
export interface NextVersion<Previous, T, Stored = unknown> extends Reader<T, Stored> {
  upgrade(previous: Previous): T;
}

/** A later release wrote the record. Leave it where it is, for that release to read. */
export class NewerRecordError extends WeirError {
  constructor(name: string, version: number) {
    super(`The stored ${name} has format ${version}, which needs a newer release of Weir.`);
  }
}

/** No release can read the record. */
export class DamagedRecordError extends WeirError {
  constructor(name: string, cause?: unknown) {
    super(`The stored ${name} is damaged.`, { cause });
  }
}

/**
 * Every version of one kind of record. It writes the latest, and reads any by upgrading it step
 * by step. Whoever stores a record keeps `version` beside it, and passes that to `read`.
 *
 * @example
 * const pageFormat = Format.first('page', pageV1).next(pageV2);
 */
export class Format<T, Stored = unknown> {
  private constructor(
    readonly name: string,
    /** One for each version, oldest first. Each gives the record as the latest version has it. */
    private readonly readers: readonly ((stored: unknown) => T)[],
    private readonly latest: Reader<T, Stored>,
  ) {}

  /** @param name What an error calls the record. */
  static first<T, Stored>(name: string, codec: Reader<T, Stored>): Format<T, Stored> {
    return new Format(name, [(stored) => codec.read(stored)], codec);
  }

  next<Next, NextStored>(codec: NextVersion<T, Next, NextStored>): Format<Next, NextStored> {
    const upgraded = this.readers.map((read) => (stored: unknown) => codec.upgrade(read(stored)));
    const readers = [...upgraded, (stored: unknown) => codec.read(stored)];
    return new Format(this.name, readers, codec);
  }

  /** A further version that has the same codec, since it only added optional fields. */
  again(upgrade = (previous: T): T => previous): Format<T, Stored> {
    return this.next({ ...this.latest, upgrade });
  }

  /** The version that `write` writes. Versions count from 1. */
  get version(): number {
    return this.readers.length;
  }

  write(value: T): Stored {
    if (!this.latest.write) throw new TypeError(`A ${this.name} is only read.`);
    return this.latest.write(value);
  }

  isNewer(version: unknown): boolean {
    return typeof version === 'number' && version > this.version;
  }

  /**
   * @throws NewerRecordError if this record, or one inside it, is of a later version.
   * @throws DamagedRecordError for anything else that cannot be read.
   */
  read(version: unknown, stored: unknown): T {
    if (this.isNewer(version)) throw new NewerRecordError(this.name, version as number);
    const read = typeof version === 'number' ? this.readers[version - 1] : undefined;
    if (!read) throw new DamagedRecordError(this.name);
    try {
      return read(stored);
    } catch (error) {
      throw error instanceof NewerRecordError ? error : new DamagedRecordError(this.name, error);
    }
  }
}
