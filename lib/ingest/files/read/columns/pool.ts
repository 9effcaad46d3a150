import type { Variable } from '../../../../config/variables.js';
import { UsageError } from '../../../../errors.js';
import { fold } from '../../../../text.js';
import { list } from '../notes.js';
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

  take<T extends ColumnProfile | undefined>(column: T): T {
    if (column) this.free = this.free.filter((other) => other !== column);
    return column;
  }

  /** Takes the first of these that is free. */
  takeNamed(...names: readonly (string | undefined)[]): ColumnProfile | undefined {
    return this.take(
      names.map((name) => (name ? named(this.free, name) : undefined)).find(Boolean),
    );
  }

  /** `Temperature (°F)` for the variable `temperature`, or `wind speed` for `wind_speed`. */
  takeSimilar(name: string): ColumnProfile | undefined {
    const matches = this.free.filter((column) => looseName(column.name) === looseName(name));
    return matches.length === 1 ? this.take(matches[0]) : undefined;
  }

  /** Exact matches go first, so that the variable `t` cannot take the column of the variable `T`. */
  takeVariables(variables: readonly Variable[], orSimilar = false): (ColumnProfile | undefined)[] {
    return variables
      .map(({ name, path = name }) => this.take(this.free.find((column) => column.name === path)))
      .map((column, i) => column ?? this.takeNamed(variables[i].path, variables[i].name))
      .map((column, i) => column ?? (orSimilar ? this.takeSimilar(variables[i].name) : undefined));
  }

  /** Takes the columns that a flag lists. With `ifPresent`, it may also list some that are not here. */
  takeFlagged(flag: string, texts: readonly string[], ifPresent = false): ColumnProfile[] {
    return namesIn(texts, this.all).flatMap((name) => {
      const column = named(this.all, name);
      if (column || ifPresent) return this.take(column) ?? [];
      const known = list(this.all.map((other) => other.name));
      throw new UsageError(`${flag}: ${this.file} has no column "${name}". It has ${known}.`);
    });
  }
}

/** The names that a flag lists with commas. A column's name may have a comma of its own. */
export function namesIn(texts: readonly string[], columns: readonly ColumnProfile[]): string[] {
  return texts.flatMap((text) =>
    named(columns, text) ? text : text.split(',').filter((name) => name.trim()),
  );
}

/** Forgives letter case and spaces where nothing matches exactly, and takes a name as the header has it. */
export function named(columns: readonly ColumnProfile[], name: string): ColumnProfile | undefined {
  const wanted = fold(name);
  return (
    columns.find((column) => column.name === name) ??
    columns.find((column) => fold(column.name) === wanted) ??
    columns.find(({ written }) => written && fold(written) === wanted)
  );
}
