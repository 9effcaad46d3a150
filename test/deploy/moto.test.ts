import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import {
  GetObjectCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { openLake } from '../../lib/store/lake/open.js';
import { connect, eraseDevice } from '../../lib/client/index.js';
import { put, rowOf, seal } from '../lib/store/lake/memory.js';
import { scratchFolder, weir } from '../support/cli.js';
import { run } from '../support/program.js';
import { writeSample } from './sample.js';

const folder = scratchFolder();
const assembly = join(folder, 'cdk.out');
let moto;
let endpoint;
let env;

const cdk = (...args) => run([resolve('node_modules/.bin/cdk'), ...args, '--no-notices'], { env });
const queueNames = async () => {
  const { QueueUrls = [] } = await new SQSClient({ endpoint }).send(new ListQueuesCommand());
  return QueueUrls.map((url) => url.replace(/.*\//, ''));
};
async function operate(...args) {
  const result = await weir([...args, '--stack', 'weir-plant'], { cwd: folder, env });
  if (result.status !== 0) throw new Error(result.stderr);
  return result.stdout;
}

beforeAll(async () => {
  moto = spawn('moto_server', ['--host', '127.0.0.1', '--port', '0'], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const port = await new Promise((resolve, reject) => {
    let log = '';
    moto.on('error', (cause) => reject(new Error('moto_server is not on the PATH', { cause })));
    moto.on('exit', () => reject(new Error(`moto_server stopped:\n${log}`)));
    moto.stderr.on('data', (text) => {
      const running = /Running on http:\S+:(\d+)\s/.exec((log += text));
      if (running) resolve(running[1]);
    });
  });
  endpoint = `http://127.0.0.1:${port}`;
  env = {
    AWS_ENDPOINT_URL: endpoint,
    // Under any other host name, moto takes the first part of it for the template's bucket.
    AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: `http://localhost:${port}`,
  };

  // This goes through cdk.json, where a finding of CDK's template validator is an error.
  await cdk('synth', '--quiet', '--output', assembly);
  await cdk('bootstrap', '--app', assembly);
  await cdk('deploy', '--app', assembly, '--method=direct', '--require-approval=never');
}, 300_000);

afterAll(async () => {
  if (moto.kill()) await once(moto, 'exit');
});

test("cdk deploy creates the nested stacks' queues", async () => {
  expect(await queueNames()).toEqual(
    expect.arrayContaining([
      'weir-plant-inbox-p1',
      'weir-plant-shards-p2.fifo',
      'weir-plant-store-p4',
      'weir-plant-facts',
    ]),
  );
});

test('commands find the stack by its name, with no configuration file', async () => {
  const status = JSON.parse(await operate('status', '--json'));
  expect(status.partitions.map(({ name }) => name)).toEqual(['p1', 'p2', 'p3', 'p4']);
  await operate('seed', writeSample(folder, 300).path);
  await operate('quarantine');
  await operate('redrive');
  await operate('export');
});

test("on another S3, with versioning, no version of any object has an erased device's rows", async () => {
  const stack = await connect({ stackName: 'weir-plant', endpoint });
  const [lake, Bucket] = [await openLake(stack), stack.lakeBucket];
  const s3 = new S3Client({ endpoint, forcePathStyle: true });
  await s3.send(
    new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }),
  );
  const rows = ['gone', 'kept'].map((device, i) => rowOf(i, { device, partition: 'p1' }));
  await put(lake, ...rows);
  await seal(lake);
  await put(lake, ...rows, rowOf(2, { device: 'gone', partition: 'p1' }));
  expect(
    await lake.objects.putIfAbsent(
      `delta/readings/_delta_log/${'0'.repeat(20)}.json`,
      new Uint8Array(),
    ),
  ).toBe(false);

  expect(await eraseDevice(stack, 'gone', { confirm: 'gone' })).toMatchObject({ readings: 2 });
  const { Versions } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
  const devices = [];
  for (const { Key, VersionId } of Versions.filter(
    (own) => !/_delta_log|\/shards\//.test(own.Key),
  )) {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key, VersionId }));
    const file = new Uint8Array(await Body.transformToByteArray()).buffer;
    devices.push(...(await parquetReadObjects({ file, compressors })).map(({ device }) => device));
  }
  expect(devices).toEqual(['kept']);
  expect(Versions.filter(({ Key }) => Key.includes('/shards/'))).toMatchObject([
    { IsLatest: true },
  ]);
  expect(await operate('query', 'SELECT device FROM readings', '--json')).toBe(
    '[{"device":"kept"}]\n',
  );
});

// moto does not know the tables' policy, RetainExceptOnCreate, and so deletes them too.
test('cdk destroy removes the queues', async () => {
  await cdk('destroy', '--app', assembly, '--force');
  expect(await queueNames()).toEqual([]);
});
