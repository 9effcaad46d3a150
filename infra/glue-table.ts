import type { CfnTable } from 'aws-cdk-lib/aws-glue';
import type { Config } from '../lib/config/config.js';
import { converterOf } from '../lib/model/units/records.js';
import { columnSets, OWN_COLUMNS, type LakeColumn } from '../lib/store/lake/columns.js';
import { folders, PARTITION_COLUMN } from '../lib/store/lake/paths.js';
import { Schema } from '../lib/store/lake/schema.js';

const TYPES: Record<LakeColumn['type'], string> = {
  time: 'timestamp',
  number: 'double',
  code: 'int',
  boolean: 'boolean',
  text: 'string',
};

const COMMENT_LENGTH = 255;

/** A template has room for the columns of this many variables. */
const LISTED_VARIABLES = 1000;

/** What Athena's guide puts in a Delta Lake table whose columns Glue does not list. */
const UNLISTED = [{ name: 'col', type: 'array<string>' }];

/**
 * A device type's table, as Athena and Spark record a Delta Lake table in Glue. Athena takes the files
 * and the columns from the table's own log. The columns here are for those who browse the catalog.
 *
 * @param root The S3 URL of the Weir's folder.
 */
export function glueTable(config: Config, name: string, root: string): CfnTable.TableInputProperty {
  const location = root + folders.table(config).slice(0, -1);
  const sets = columnSets(new Schema(config, converterOf(config, undefined)));
  const columns = [{ columns: OWN_COLUMNS, variable: undefined }, ...sets].flatMap(
    ({ columns: own, variable }) =>
      own.map((column, index) => ({
        name: column.name,
        type: TYPES[column.type],
        // Only the value's own column has one, since every column counts against the template's size.
        comment:
          variable && index === 0
            ? [variable.name, variable.unit].filter(Boolean).join(' in ').slice(0, COMMENT_LENGTH)
            : undefined,
      })),
  );
  const isListed =
    config.weir.deviceTypes.flatMap((own) => own.variables).length <= LISTED_VARIABLES;
  return {
    name,
    tableType: 'EXTERNAL_TABLE',
    partitionKeys: isListed ? [{ name: PARTITION_COLUMN, type: 'string' }] : [],
    parameters: { EXTERNAL: 'TRUE', table_type: 'DELTA', 'spark.sql.sources.provider': 'delta' },
    storageDescriptor: {
      location,
      inputFormat: 'org.apache.hadoop.mapred.SequenceFileInputFormat',
      outputFormat: 'org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat',
      serdeInfo: {
        serializationLibrary: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
        parameters: { path: location },
      },
      columns: isListed ? columns : UNLISTED,
    },
  };
}
