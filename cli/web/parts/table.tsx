import type { ComponentChildren, VNode } from 'preact';

export type Column<Row> = readonly [
  heading: ComponentChildren,
  cell: (row: Row, index: number) => ComponentChildren,
  look?: 'number',
];

interface Props<Row> {
  /** A table with a label may be larger than its place, and the keyboard can scroll it. */
  readonly label?: string;
  readonly look?: string;
  readonly rows: readonly Row[];
  /** The first holds the rows' headings. */
  readonly columns: readonly Column<Row>[];
}

export function Table<Row>({ label, look, rows, columns }: Props<Row>): VNode {
  const [[, headingOf], ...others] = columns;
  const headings = columns.map(([heading, , kind]) => (
    <th scope="col" class={kind}>
      {heading}
    </th>
  ));
  const lines = rows.map((row, i) => (
    <tr>
      <th scope="row">{headingOf(row, i)}</th>
      {others.map(([, cell, kind]) => (
        <td class={kind}>{cell(row, i)}</td>
      ))}
    </tr>
  ));
  return (
    <div {...(label && { class: 'scroller', role: 'region', 'aria-label': label, tabIndex: 0 })}>
      <table class={look}>
        <thead>
          <tr>{headings}</tr>
        </thead>
        <tbody>{lines}</tbody>
      </table>
    </div>
  );
}
