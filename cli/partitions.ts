export const DEFAULT_PARTITIONS = 4;

/** The names that `init` and `replay` give to partitions that the user has only counted. */
export function numbered(length: number): string[] {
  return Array.from({ length }, (_, index) => `p${index + 1}`);
}
