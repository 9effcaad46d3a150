import type { VNode } from 'preact';
import { effectOf, type EditRecord } from '../../../lib/model/edit-record.js';
import { moment } from '../format.js';
import { Name, type Parent } from './layout.js';

/** What an edit does to which values, over who made it and why. */
export function Edit({ edit, children }: Parent & { edit: EditRecord }): VNode {
  const { device, variable, from, to, author, at, note } = edit;
  return (
    <li>
      <div>
        <Name text={effectOf(edit)} look="strong" />
        {device !== null && <Name text={` · ${device}, ${variable ?? 'all variables'}`} />},{' '}
        {moment(from)} {to === null ? 'on' : `to ${moment(to)}`}
        <Name text={`${author}, ${moment(at)}${note && `: ${note}`}`} look="note line" />
      </div>
      {children}
    </li>
  );
}
