/** The lake's own records. The log around them is Delta Lake's. */
import { Format } from '../../formats/format.js';
import { commitV1, fileV1, footerV1, summaryV1 } from './records.js';
import { rowsV1 } from '../../formats/v4/rows.js';

/** A staged batch has one version for both of its parts. */
export const stagedFormat = Format.first('staged batch', summaryV1);
export const rowsFormat = Format.first('staged batch', rowsV1);

/** This versions the Parquet file's columns, too. */
export const footerFormat = Format.first("lake file's footer", footerV1);
export const fileFormat = Format.first('lake file', fileV1);
export const commitFormat = Format.first('commit', commitV1);
