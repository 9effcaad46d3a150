import type { CfnTable } from 'aws-cdk-lib/aws-glue';
import type { Config } from '../lib/config/config.js';
import { layoutOf, type LakeColumn } from '../lib/lake/columns.js';
import { FIRST_DAY, FOLDER_KEYS, folders } from '../lib/lake/paths.js';

const TYPES: Record<LakeColumn['type'], string> = {
  time: 'timestamp',
  number: 'double',
  code: 'int',
  boolean: 'boolean',
  text: 'string',
};

const HIVE_PARQUET = 'org.apache.hadoop.hive.ql.io.parquet';
const COMMENT_LENGTH = 255;

/**
 * A device type's table. Partition projection works out the folders from a query, so no crawler runs.
 *
 * @param root The S3 URL of the Weir's folder.
 */
export function glueTable(config: Config, name: string, root: string): CfnTable.TableInputProperty {
  const { day, partition } = FOLDER_KEYS;
  return {
    name,
    tableType: 'EXTERNAL_TABLE',
    partitionKeys: [day, partition].map((key) => ({ name: key, type: 'string' })),
    parameters: {
      classification: 'parquet',
      'projection.enabled': 'true',
      [`projection.${day}.type`]: 'date',
      [`projection.${day}.format`]: 'yyyy-MM-dd',
      [`projection.${day}.range`]: `${FIRST_DAY},NOW+1YEARS`,
      [`projection.${day}.interval`]: '1',
      [`projection.${day}.interval.unit`]: 'DAYS',
      [`projection.${partition}.type`]: 'enum',
      [`projection.${partition}.values`]: config.partitions.map((own) => own.name).join(),
      'storage.location.template': root + folders.files(config, `\${${day}}`, `\${${partition}}`),
    },
    storageDescriptor: {
      location: root + folders.table(config),
      inputFormat: `${HIVE_PARQUET}.MapredParquetInputFormat`,
      outputFormat: `${HIVE_PARQUET}.MapredParquetOutputFormat`,
      serdeInfo: { serializationLibrary: `${HIVE_PARQUET}.serde.ParquetHiveSerDe` },
      columns: layoutOf(config).columns.map((column) => ({
        name: column.name,
        type: TYPES[column.type],
        comment: column.comment?.slice(0, COMMENT_LENGTH),
      })),
    },
  };
}
