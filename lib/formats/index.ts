/**
 * Every record that Weir stores or queues, with all its versions. The model's snapshot and delta, the
 * lake and the shards list theirs beside their code.
 *
 * A record's schema is that of its latest version. If you add an optional field to one, append `.again()`
 * here. For any other change, keep a reader of the old shape and append `.next(codec)`: see docs/architecture.md.
 */
import * as z from 'zod';
import { annotationSchema } from '../model/annotation.js';
import { bulletinSchema, webhookMessageSchema } from '../model/bulletin.js';
import * as is from '../model/fields.js';
import { factsMessageSchema, storeMessageSchema } from '../model/messages.js';
import { incidentSchema, muteSchema, noticeSchema } from '../model/notice.js';
import { quarantinedSchema } from '../model/quarantined.js';
import { snapshotHeadSchema } from '../model/snapshot-head.js';
import { overviewSchema, updateSchema } from '../model/tally/overview.js';
import * as summaries from '../summaries/messages.js';
import { earlierFactsFormat, earlierStoreFormat } from './blocks.js';
import { birthCodec, envelopeCodec, packedMessage, windowCodec } from './codecs.js';
import { configCodec } from './config.js';
import { packedFormat, plainFormat } from './encodings.js';
import { Format } from './format.js';
import { countsCodec, withoutOverflows } from './overview.js';

// Queued messages.
export const envelopeFormat = Format.first('envelope', envelopeCodec);
export const storeFormat = earlierStoreFormat.next(packedMessage(storeMessageSchema));
export const factsFormat = earlierFactsFormat.next(packedMessage(factsMessageSchema));
export const overflowFormat = plainFormat('overflow', summaries.overflowSchema);
export const startFormat = plainFormat('start', summaries.startSchema);
export const deliveryFormat = plainFormat('delivery', summaries.deliverySchema);
export const webhookFormat = plainFormat('webhook', webhookMessageSchema);

// The quarantine table.
export const quarantineFormat = packedFormat('refusal', quarantinedSchema).again().again();

// The state table.
export const headFormat = plainFormat('snapshot head', snapshotHeadSchema);
/** The bytes start with a version of their own, which the model's codec checks. */
export const modelFormat = plainFormat('model', is.bytes);
export const overviewFormat = Format.first('overview', countsCodec(overviewSchema))
  .again()
  .again(withoutOverflows)
  // A stack that has an earlier overview has its readings in the earlier stores.
  .again((overview) => ({ ...overview, isUnmigrated: true }));
/**
 * This versions the whole item, which also holds the model's own delta. Add a version here whenever
 * that gets one: an exchange of format 1 looks only at the item's, and drops what it cannot decode.
 */
export const deltaFormat = Format.first('delta', countsCodec(updateSchema))
  .again()
  .again(withoutOverflows)
  .again();
export const birthFormat = Format.first('birth', birthCodec);
export const annotationFormat = packedFormat('annotation', annotationSchema);
// Version 2 of these three added alarms and acknowledgements.
export const incidentFormat = packedFormat('incident', incidentSchema).again();
export const noticeFormat = packedFormat('notice', noticeSchema).again();
export const bulletinFormat = packedFormat('bulletin', bulletinSchema).again();
export const muteFormat = packedFormat('mute', muteSchema);

// The summaries table.
export const subscriberFormat = packedFormat('subscriber', summaries.subscriberSchema);
export const aliasFormat = packedFormat('alias', z.object({ entity: is.text, name: is.text }));
/** How often one shard of the subscribers and aliases has changed. */
export const revisionFormat = plainFormat('revision', z.object({ revision: is.number }));
export const windowFormat = Format.first('window', windowCodec);
export const archiveFormat = packedFormat('archive', is.numberColumn);
export const feedFormat = packedFormat('notification', summaries.notificationSchema);

// The layer's config.json, and the stack's outputs.
export const configFormat = Format.first('configuration', configCodec);
