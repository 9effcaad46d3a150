import { readJson } from '../../lib/ingest/config-file.js';
import { parseModel, type TaughtModel } from '../../lib/engine/taught/model.js';

/** @throws WeirError */
export function readModelFile(path: string): TaughtModel {
  return parseModel(
    readJson(path, '`weir teach` writes a model, unless teaching does not help'),
    path,
  );
}
