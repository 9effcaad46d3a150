import type { VNode } from 'preact';
import type { IncidentRecord } from '../../../../lib/client/index.js';
import { kindInWords } from '../../../../lib/model/incident.js';
import { ago, moment } from '../../format.js';
import { Name } from '../../parts/layout.js';
import { link } from '../address.js';

const ENDINGS = {
  recovered: 'Recovered',
  real: 'Closed by an operator',
  recalibrated: 'Moved or recalibrated',
  retired: 'Retired',
};

const SETTLED = { real: 'it was real', fault: 'confirmed fault' };

/** Its kind, how a person has settled it, when it began and how it ended. */
export function Course(incident: IncidentRecord): VNode {
  const { startedAt, closedAt, resolution, settled, acknowledged } = incident;
  return (
    <>
      <span class={closedAt === null ? 'tag rejected' : 'tag closed'}>{kindInWords(incident)}</span>{' '}
      {settled && <span class="tag closed">{SETTLED[settled]}</span>}
      {acknowledged && (
        <span class="tag closed" title={acknowledged.note}>
          acknowledged by <Name text={acknowledged.author} />
        </span>
      )}{' '}
      {closedAt === null
        ? `Since ${moment(startedAt)}, ${ago(startedAt)}`
        : `From ${moment(startedAt)}. ${ENDINGS[resolution ?? 'recovered']} at ${moment(closedAt)}`}
    </>
  );
}

/** An incident's sentence, which leads to its series. */
export function incidentLine(incident: IncidentRecord): VNode {
  return (
    <div key={incident.id} class="incident">
      <a href={link('incident', { id: incident.id })}>
        <Name text={incident.detail} />
      </a>
      <p class="note">
        <Course {...incident} />
      </p>
    </div>
  );
}
