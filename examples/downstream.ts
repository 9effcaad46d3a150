import { App, Stack } from 'aws-cdk-lib';
import { Code, Function, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { Weir } from 'weir-iot';

const stack = new Stack(new App(), 'Plant');

const weir = new Weir(stack, 'Weir', {
  name: 'plant',
  partitions: ['p1', 'p2'],
  variables: { temperature: { unit: '°C' } },
});

// Every accepted reading goes to a queue.
weir.attachQueue(new Queue(stack, 'Archive'));

// Those of one partition also go to a function.
const chart = new Function(stack, 'Chart', {
  runtime: Runtime.NODEJS_24_X,
  handler: 'index.handler',
  code: Code.fromInline(`exports.handler = async ({ Records }) => {
    const { partition, readings } = JSON.parse(Records[0].Sns.Message);
    console.log(partition, readings.length);
  };`),
});
weir.attachFunction(chart, { partitions: ['p1'] });
