import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { ListTablesCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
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
    expect.arrayContaining(['weir-plant-inbox-p1', 'weir-plant-store-p4', 'weir-plant-facts']),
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

test('cdk destroy removes the queues and keeps the tables', async () => {
  await cdk('destroy', '--app', assembly, '--force');
  expect(await queueNames()).toEqual([]);
  const { TableNames } = await new DynamoDBClient({ endpoint }).send(new ListTablesCommand());
  expect(TableNames).toHaveLength(5);
});
