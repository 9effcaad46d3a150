/** Writes and reads numbers in as few bytes as they need. Reading past the end throws a RangeError. */

const float = new DataView(new ArrayBuffer(8));

export class CompactWriter {
  private readonly bytes: number[] = [];

  /** A whole number from 0 to 2^53, seven bits a byte. */
  count(value: number): void {
    for (; value >= 128; value = Math.floor(value / 128)) this.bytes.push((value % 128) + 128);
    this.bytes.push(value);
  }

  /** A whole number of either sign, up to 2^52. */
  integer(value: number): void {
    this.count(value < 0 ? -2 * value - 1 : 2 * value);
  }

  flags(...flags: boolean[]): void {
    this.count(flags.reduce((bits, flag, i) => bits + Number(flag) * 2 ** i, 0));
  }

  /** The first `length` bytes of a double, rounded. It keeps the whole range, and `8 × length − 12` bits of precision. */
  real(value: number, length: number): void {
    float.setFloat64(0, value);
    // Adding half of the last kept bit rounds to the nearest. The carry runs into the exponent as it should.
    if (length < 8 && Number.isFinite(value)) {
      float.setBigUint64(0, float.getBigUint64(0) + (1n << BigInt(63 - 8 * length)));
    }
    for (let i = 0; i < length; i++) this.bytes.push(float.getUint8(i));
  }

  finish(): Uint8Array {
    return Uint8Array.from(this.bytes);
  }
}

export class CompactReader {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  count(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = this.byte();
      value += (byte % 128) * unit;
      if (byte < 128) return value;
    }
  }

  integer(): number {
    const value = this.count();
    return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
  }

  flags(length: number): boolean[] {
    const bits = this.count();
    return Array.from({ length }, (_, i) => Math.floor(bits / 2 ** i) % 2 === 1);
  }

  real(length: number): number {
    for (let i = 0; i < 8; i++) float.setUint8(i, i < length ? this.byte() : 0);
    return float.getFloat64(0);
  }

  /** A count, and then that many items. */
  list<T>(item: () => T): T[] {
    const items: T[] = [];
    for (let left = this.count(); left > 0; left--) items.push(item());
    return items;
  }

  private byte(): number {
    if (this.at >= this.bytes.length) throw new RangeError('The record ends too soon.');
    return this.bytes[this.at++];
  }
}
