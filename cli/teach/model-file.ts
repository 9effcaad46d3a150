import { readJson } from '../../lib/ingest/config-file.js';
import { parseModel, type TaughtModel } from '../../lib/engine/taught/model.js';

/** @throws WeirError */
export function readModelFile(path: string): TaughtModel {
  const hint = '`weir teach` writes a model, unless teaching does not help';
  return parseModel(readJson(path, hint), path);
}
