import { take } from '../collections.js';
import type { IncidentRecord } from '../model/notice.js';
import { pack, unpack } from '../formats/encodings.js';
import { incidentFormat } from '../formats/index.js';
import { KEY_END, timeKey } from '../formats/keys.js';
import { expiry, hasExpired, type DataItem } from './items.js';
import type { Condition, Key, Table } from './table.js';

const ALL = 'incidents';
const OPEN = 'incidents#open';
/** Open alarms are listed apart too, so that no flood of other incidents can hide them. */
const OPEN_ALARMS = 'incidents#alarms';
const BY_ID = 'incidents#id';

/** Counted from its closing. An open incident is kept for as long as it is open. */
const KEPT_DAYS = 400;

/** Only a closed incident expires. */
const UNLESS_CLOSED: Condition = { expression: 'attribute_not_exists(expires)' };

export interface IncidentQuery {
  readonly device?: string;
  /** Without a device, leaves out the closed ones unread. */
  readonly open?: boolean;
  readonly kind?: IncidentRecord['kind'];
  /** Only those that come after this `positionOf`, and so were opened earlier. */
  readonly before?: string;
}

/** Sorts incidents by when they were opened. */
export function positionOf({ openedAt, id }: IncidentRecord): string {
  return `${timeKey(openedAt)}#${id}`;
}

/** Incidents are few and are read often, so each is stored under every key that it is found by. */
export class IncidentTable {
  constructor(private readonly table: Table) {}

  /** Repeating it changes nothing, and an opening never replaces its closing. */
  async put(incident: IncidentRecord): Promise<void> {
    const packed = pack(incidentFormat, incident);
    const { open, lasting } = keysOf(incident);
    if (incident.closedAt !== null) {
      const expires = expiry(Date.now(), KEPT_DAYS);
      await this.table.putMany(lasting.map((key) => ({ ...key, ...packed, ...expires })));
      return this.table.deleteMany(open);
    }
    // The list of open ones is written first, so that it is put right if the closing has overtaken.
    for (const key of open) await this.table.put({ ...key, ...packed });
    const written = await Promise.all(
      lasting.map((key) => this.table.put({ ...key, ...packed }, UNLESS_CLOSED)),
    );
    if (written.includes(false)) await this.table.deleteMany(open);
  }

  async get(id: string): Promise<IncidentRecord | undefined> {
    const item = await this.table.get<DataItem>({ pk: BY_ID, sk: id });
    return item && !hasExpired(item) ? unpack(incidentFormat, item) : undefined;
  }

  /** The most recently opened first. */
  async *query({
    device,
    open,
    kind,
    before = KEY_END,
  }: IncidentQuery): AsyncGenerator<IncidentRecord> {
    const openOnes = kind === 'alarm' ? OPEN_ALARMS : OPEN;
    const pk = device !== undefined ? deviceKey(device) : open ? openOnes : ALL;
    const query = { pk, between: [' ', before], descending: true, pageSize: 100 } as const;
    for await (const item of this.table.query<DataItem>(query)) {
      if (item.sk !== before && !hasExpired(item)) yield unpack(incidentFormat, item);
    }
  }

  /** @returns How many the device had. */
  async erase(device: string): Promise<number> {
    const items = await take(this.table.query<DataItem>({ pk: deviceKey(device) }));
    const keys = items.flatMap((item) =>
      Object.values(keysOf(unpack(incidentFormat, item))).flat(),
    );
    // The device's own list goes last, so that a second attempt finds whatever is left.
    await this.table.deleteMany(keys.filter(({ pk }) => pk !== deviceKey(device)));
    await this.table.deleteMany(items);
    return items.length;
  }
}

function keysOf(incident: IncidentRecord): Record<'open' | 'lasting', Key[]> {
  const listedIn = (...lists: string[]): Key[] =>
    lists.map((pk) => ({ pk, sk: positionOf(incident) }));
  return {
    open: incident.kind === 'alarm' ? listedIn(OPEN, OPEN_ALARMS) : listedIn(OPEN),
    lasting: [...listedIn(ALL, deviceKey(incident.device)), { pk: BY_ID, sk: incident.id }],
  };
}

function deviceKey(device: string): string {
  return `incidents#${JSON.stringify(device)}`;
}
