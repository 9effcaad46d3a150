import { App, Stack } from 'aws-cdk-lib';
import { Weir } from 'weir-iot';

const stack = new Stack(new App(), 'Plant');

new Weir(stack, 'Weir', {
  name: 'plant',
  partitions: ['p1', 'p2'],
  variables: { temperature: { unit: '°C' }, humidity: { min: 0, max: 100 } },
});
