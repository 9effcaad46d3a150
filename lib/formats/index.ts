/**
 * Every record that Weir stores or queues, with all its versions. To add a version, write its
 * codec in a new file and append `.next(codec)` here: see docs/architecture.md. The model's
 * snapshot and delta are declared in model/index.ts.
 *
 * Each format is annotated with the type that the rest of the code uses, so a change to that type
 * does not compile until the latest version matches it.
 */
import type { WeirConfig } from '../config/config.js';
import type { Envelope } from '../model/envelope.js';
import type { DeviceFactsMessage, StoreMessage } from '../model/messages.js';
import type {
  DeliveryMessage,
  OverflowMessage,
  StartMessage,
  StoredWindow,
} from '../summaries/messages.js';
import type { Bulletin, WebhookMessage } from '../model/bulletin.js';
import type { IncidentRecord, Mute, Notice } from '../model/notice.js';
import type { Quarantined } from '../model/quarantined.js';
import type { SnapshotHead } from '../model/snapshot-head.js';
import type { Annotation } from '../model/annotation.js';
import type { Alias } from '../summaries/matcher.js';
import type { Notification } from '../summaries/notification.js';
import type { Subscriber } from '../summaries/subscriber.js';
import type { Overview, OverviewUpdate } from '../model/tally/overview.js';
import type { Birth } from '../ingest/payloads/formats/births.js';
import { earlierFactsFormat, earlierStoreFormat } from './v1/blocks.js';
import { withoutOverflows } from './v1/overflows.js';
import { Format } from './format.js';
import { annotationV1 } from './v1/annotation.js';
import { birthV1 } from './v1/birth.js';
import { configV1 } from './v1/config.js';
import { envelopeV1 } from './v1/envelope.js';
import { bulletinV1, incidentV1, muteV1, noticeV1, webhookV1 } from './v1/health.js';
import { overflowV1, startV1 } from './v1/overflow.js';
import { quarantinedV1 } from './v1/quarantine.js';
import { deltaV1, modelBlobV1, overviewV1, snapshotHeadV1 } from './v1/state.js';
import { aliasV1, deliveryV1, feedEntryV1, revisionV1, subscriberV1 } from './v1/subscriptions.js';
import { fingerprintsV1, windowV1 } from './v1/window.js';
import { deviceFactsV4, storeMessageV4 } from './v4/rows.js';

type AsBytes<T> = Format<T, Uint8Array>;
type AsFields<T> = Format<T, object>;

// Queued messages. Anyone with access can send an envelope, so any of its fields may be missing.
export const envelopeFormat: AsFields<Partial<Envelope>> = Format.first('envelope', envelopeV1);
export const storeFormat: AsFields<StoreMessage> = earlierStoreFormat.next(storeMessageV4);
export const factsFormat: AsFields<DeviceFactsMessage> = earlierFactsFormat.next(deviceFactsV4);
export const overflowFormat: AsFields<OverflowMessage> = Format.first('overflow', overflowV1);
export const startFormat: AsFields<StartMessage> = Format.first('start', startV1);
export const deliveryFormat: AsFields<DeliveryMessage> = Format.first('delivery', deliveryV1);
export const webhookFormat: AsFields<WebhookMessage> = Format.first('webhook', webhookV1);

// The quarantine table.
export const quarantineFormat: AsBytes<Quarantined> = Format.first('refusal', quarantinedV1)
  .again()
  .again();

// The state table.
export const headFormat: AsFields<SnapshotHead> = Format.first('snapshot head', snapshotHeadV1);
export const modelFormat: AsBytes<Uint8Array> = Format.first('model', modelBlobV1);
export const overviewFormat: AsBytes<Overview> = Format.first('overview', overviewV1)
  .again()
  .again(withoutOverflows)
  // A stack that has an earlier overview has its readings in the earlier stores.
  .again((overview) => ({ ...overview, isUnmigrated: true }));
export const birthFormat: AsBytes<Birth> = Format.first('birth', birthV1);
/**
 * This versions the whole item, which also holds the model's own delta. Add a version here whenever
 * that gets one: an exchange of format 1 looks only at the item's, and drops what it cannot decode.
 */
export const deltaFormat: AsBytes<OverviewUpdate> = Format.first('delta', deltaV1)
  .again()
  .again(withoutOverflows)
  .again();

export const annotationFormat: AsBytes<Annotation> = Format.first('annotation', annotationV1);
export const incidentFormat: AsBytes<IncidentRecord> = Format.first('incident', incidentV1).again();
export const noticeFormat: AsBytes<Notice> = Format.first('notice', noticeV1).again();
export const bulletinFormat: AsBytes<Bulletin> = Format.first('bulletin', bulletinV1).again();
export const muteFormat: AsBytes<Mute> = Format.first('mute', muteV1);

// The summaries table.
export const subscriberFormat: AsBytes<Subscriber> = Format.first('subscriber', subscriberV1);
export const aliasFormat: AsBytes<Alias> = Format.first('alias', aliasV1);
export const revisionFormat: AsFields<{ revision: number }> = Format.first('revision', revisionV1);
export const windowFormat: AsBytes<StoredWindow> = Format.first('window', windowV1);
export const archiveFormat: AsBytes<readonly number[]> = Format.first('archive', fingerprintsV1);
export const feedFormat: AsBytes<Notification> = Format.first('notification', feedEntryV1);

// The layer's config.json, and the stack's outputs.
export const configFormat: Format<WeirConfig> = Format.first('configuration', configV1);
