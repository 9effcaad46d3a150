import type { Variable } from '../../../config/variables.js';
import { UsageError } from '../../../errors.js';
import { fold } from '../../../payloads/values/text.js';
import { list } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { looseName } from '../table/column-names.js';
import type { ColumnProfile } from './profile.js';

/** Hands out a file's columns, so that each gets at most one role. */
export class ColumnPool {
  free: readonly ColumnProfile[];

  constructor(
    private readonly file: string,
    private readonly all: readonly ColumnProfile[],
  ) {
    this.free = all;
  }

  take(column: ColumnProfile): ColumnProfile {
    this.free = this.free.filter((other) => other !== column);
    return column;
  }

  private takeExact(name: string): ColumnProfile | undefined {
    const column = this.free.find((other) => other.name === name);
    return column && this.take(column);
  }

  /** Takes the first of these that is free. */
  takeNamed(...names: readonly (string | undefined)[]): ColumnProfile | undefined {
    const column = names.map((name) => name && named(this.free, name)).find(Boolean);
    return column ? this.take(column) : undefined;
  }

  /** `Temperature (°F)` for the variable `temperature`, or `wind speed` for `wind_speed`. */
  takeSimilar(name: string): ColumnProfile | undefined {
    const matches = this.free.filter((column) => looseName(column.name) === looseName(name));
    return matches.length === 1 ? this.take(matches[0]) : undefined;
  }

  /** Exact matches go first, so that the variable `t` cannot take the column of the variable `T`. */
  takeVariables(variables: readonly Variable[]): (ColumnProfile | undefined)[] {
    return variables
      .map(({ name, path = name }) => this.takeExact(path))
      .map((column, i) => column ?? this.takeNamed(variables[i].path, variables[i].name));
  }

  takeIgnored({ ignore = [], isOneOfSeveral }: ReadOptions): ColumnProfile[] {
    return ignore
      .flatMap((text) => namesIn(text, this.all))
      .filter((name) => !isOneOfSeveral || named(this.all, name))
      .flatMap((name) => this.takeFlagged('--ignore', name));
  }

  /** Takes the columns that a flag lists. */
  takeFlagged(flag: string, text: string): ColumnProfile[] {
    return namesIn(text, this.all).map((name) => {
      const column = named(this.all, name);
      if (column) return this.take(column);
      const known = list(this.all.map((other) => other.name));
      throw new UsageError(`${flag}: ${this.file} has no column "${name}". It has ${known}.`);
    });
  }
}

/** The names that a flag lists with commas. A column's name may have a comma of its own. */
export function namesIn(text: string, columns: readonly ColumnProfile[]): string[] {
  return named(columns, text) ? [text] : text.split(',').filter((name) => name.trim());
}

/** Forgives letter case and spaces where nothing matches exactly. */
export function named(columns: readonly ColumnProfile[], name: string): ColumnProfile | undefined {
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => fold(column.name) === fold(name))
  );
}
